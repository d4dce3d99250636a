"""The questions an analyst asks, answered from baskets and settings."""
