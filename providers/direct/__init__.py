"""Bowen's own page reader. Only `adapter` and `addresses` are loaded before the first page is asked for."""
