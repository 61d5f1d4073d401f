"""The calls that draw plans and figures for every tab."""
