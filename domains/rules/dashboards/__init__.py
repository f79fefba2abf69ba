"""Rules for dashboards."""
