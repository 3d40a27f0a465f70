"""Genotype-phenotype maps."""
