"""Results and settings as files: CSV, JSON, a workbook, a report and saved work."""
