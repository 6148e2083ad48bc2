"""HMAX features: the classic model (Serre et al.) and the modified one (Holzbach & Cheng)."""
