"""Reports: one self-contained page, with its figures and claims as files beside it."""
