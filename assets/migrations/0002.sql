-- The tables are as they were. Blobs now name their fields and gates keep their figures as values, which 0.1.0
-- cannot read, so the new version number makes it refuse the store. Rows of format 1 stay as they are.

CREATE INDEX delivery_by_text ON delivery (body ->> 'text_hash');
