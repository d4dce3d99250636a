"""From paths, archives, text, workbooks and frames to blocks of cells."""
