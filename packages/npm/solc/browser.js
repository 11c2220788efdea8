// The compiler for a bundler. A browser cannot read a file synchronously, so this uses the copy in `soljson.js`.
"use strict";

module.exports = require("./soljson.js").ferrosol;
