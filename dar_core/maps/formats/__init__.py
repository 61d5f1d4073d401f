"""Map files, one module a family of layouts. docs/formats.md describes them."""
