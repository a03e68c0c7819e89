"""The vendor's project tools, emulated: atc, msopgen and packaging."""
