"""The functions that `naql` exports. Their `options` are the fields of `Settings`."""
