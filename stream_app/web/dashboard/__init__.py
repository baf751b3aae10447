"""The live web view: `feed` reads the output topics into `store`, which `server` serves."""
