"""A module for each question on the page, named after it. Each offers its `TABS`."""
