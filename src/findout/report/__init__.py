"""Pages and exports."""
