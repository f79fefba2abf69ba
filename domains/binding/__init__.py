"""The binder, which resolves every name and types every value, once."""
