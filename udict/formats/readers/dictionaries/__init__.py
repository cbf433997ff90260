"""The formats of dictionary makers: TEI, LIFT, Wiktextract and Apertium. Each is read as a stream of meanings."""
