"""The OAuth endpoints that programs call. Those that people see are in `web`."""
