"""The ModelAdmin classes."""
