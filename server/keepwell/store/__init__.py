"""A tenant's rows and index. All SQL about memories is here, and all of it is tenant-scoped."""
