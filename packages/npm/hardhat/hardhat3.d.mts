import type { HardhatPlugin } from "hardhat/types/plugins";

/** Makes Hardhat compile with ferrosol in place of every 0.8 release of solc. */
declare const plugin: HardhatPlugin;
export default plugin;
