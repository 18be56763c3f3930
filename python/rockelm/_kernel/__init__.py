"""Kernel machines on one SMO solver."""
