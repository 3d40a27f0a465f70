"""Epochal evolution: the genetic algorithm and its statistical dynamics (Crutchfield and van Nimwegen 1999)."""
