"""The roll call: who may be inside, and who has been accounted for."""
