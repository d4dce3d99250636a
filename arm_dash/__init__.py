"""Market basket analysis: from a raw sales export to rules that beat chance."""
