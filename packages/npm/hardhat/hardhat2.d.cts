// In Hardhat 2, loading the module registers the plugin.
export {};
