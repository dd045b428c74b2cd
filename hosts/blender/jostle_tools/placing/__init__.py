"""Move, rotate, scale and drop."""
