"""Results as files and commands: `text_formats`, `workbook`, `html_report` and `command_line`.

`settings_file` keeps an analysis for the next export, and `pins` counts its rules afresh.
`glossary` has the headings and number formats that every interface uses.
"""
