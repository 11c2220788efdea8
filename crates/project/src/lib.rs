//! Asks Foundry and Hardhat what a project compiles, and with which settings.
