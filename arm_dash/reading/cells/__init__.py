"""Columns of cells, and the numbers, dates and names written in them."""
