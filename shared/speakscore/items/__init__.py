"""Item banks and forms: their files, their storage, marking and calibration."""
