"""Ranking conversions and candidates: [conv], [over]. These modules build nothing."""
