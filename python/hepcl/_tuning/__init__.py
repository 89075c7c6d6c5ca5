"""Searches the keys of a seeder or a chain for the most efficiency at a cost."""
