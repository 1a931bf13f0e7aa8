"""Notes on a take: edits that change what they name, near their time, and nothing else.

`kinds` holds the notes and `parsing` reads them from labels; neither needs numpy. `excerpt` cuts out the samples near
one note. `edits`, `moves` and `joining` work out the change to those, and `transitions` eases it in and out.
`kineme_backend.api.revision` applies the notes in turn.
"""
