"""Plugin hooks, protocols and discovery."""
