"""A dictionary in the formats that people read: a web page, StarDict, LIFT, TEI and a workbook."""
