"""Twin-plane models: one problem, seven presets."""
