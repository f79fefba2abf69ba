-- A store as release 0.1.0 left it, with the simulated model: a repair that is done, and a batch that was stopped.
-- Never write it anew. A later release gets a file of its own.
BEGIN TRANSACTION;
CREATE TABLE batches (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	policy TEXT NOT NULL, 
	accepted_at DOUBLE, 
	attended BOOLEAN NOT NULL, 
	holder TEXT, 
	total INTEGER DEFAULT '0' NOT NULL, 
	finished_jobs INTEGER DEFAULT '0' NOT NULL, 
	max_cost DOUBLE, 
	calls BIGINT DEFAULT '0' NOT NULL, 
	input_tokens BIGINT DEFAULT '0' NOT NULL, 
	cached_tokens BIGINT DEFAULT '0' NOT NULL, 
	output_tokens BIGINT DEFAULT '0' NOT NULL, 
	cost DOUBLE DEFAULT '0' NOT NULL, 
	trouble TEXT, 
	try_again_at DOUBLE, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT batches_pk PRIMARY KEY (id)
);
INSERT INTO "batches" VALUES('8257803b3e8a4446ab6454c03ca42b54','ada','default',1.79888572607801103591e+09,0,NULL,1,0,NULL,1,4145,3358,13,0.0,NULL,NULL,1.79888572607201623911e+09);
CREATE TABLE entries (
	job_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	json TEXT NOT NULL, 
	CONSTRAINT entries_pk PRIMARY KEY (job_id, position), 
	CONSTRAINT entries_job_id_fk FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',0,'{"format": 1, "index": 0, "event": {"document": "# Shop\n\n## Tables\n\n### Orders\n\n- Code: text\n- Price: number\n- Double: formula; expression: `[price] * 2`\n", "query": "", "policy": {"ballot": {"votes": 3, "need": 2, "spoiled": 2}, "budget": {"regular_fallbacks": 2, "hard_fallbacks": 3, "release_fallbacks": 1, "rounds": 5, "candidates": 3, "findings_per_patch": 12, "calls": 80, "tokens": 2000000}, "trial": {"scenarios": true}, "words": {}, "severities": {}, "waivers": [], "house_requirements": [], "platform_notes": [], "overlay": {}}, "hashes": {"prompts": "c71c411adabbc6114e956a8bc448271b", "rubrics": "778a196a61df76b9fe7ebf1f732af46f", "rules": "41e79624337ceba8a538704414a91da6"}, "has_model": true, "kind": "started"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',1,'{"format": 1, "index": 1, "event": {"stage": "A", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "closed": [{"rule": "unknown-field", "domain": "tables", "severity": "error", "object": "field Orders / Double", "message": "Orders has no field [price]. Write [Price]."}], "kind": "mended"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',2,'{"format": 1, "index": 2, "event": {"stage": "A", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "findings": [], "kind": "reached"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',3,'{"format": 1, "key": "f32a1d7983fdf268cd04fbf07370f901", "role": "judge", "purpose": "judge", "sample": 0, "labels": {"stage": "A", "domain": "workflows"}, "answer": {"text": "{\"served\": [], \"findings\": [], \"verdict\": \"pass\"}", "usage": {"calls": 1, "input_tokens": 4168, "cached_tokens": 3358, "output_tokens": 13, "cost": 0.0}, "cut_off": false, "model": "simulated", "seconds": 0.051}, "entry": "answer"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',4,'{"format": 1, "index": 3, "event": {"stage": "A", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "workflows", "index": 0, "passed": true, "findings": [], "kind": "voted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',5,'{"format": 1, "key": "d68ec04ce750e9cc1c69d036ee5b33e1", "role": "judge", "purpose": "judge", "sample": 0, "labels": {"stage": "A", "domain": "tables"}, "answer": {"text": "{\"served\": [], \"findings\": [], \"verdict\": \"pass\"}", "usage": {"calls": 1, "input_tokens": 4186, "cached_tokens": 3358, "output_tokens": 13, "cost": 0.0}, "cut_off": false, "model": "simulated", "seconds": 0.01}, "entry": "answer"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',6,'{"format": 1, "key": "77507759a6f2817ab509cce7d1202661", "role": "judge", "purpose": "judge", "sample": 0, "labels": {"stage": "A", "domain": "dashboards"}, "answer": {"text": "{\"served\": [], \"findings\": [], \"verdict\": \"pass\"}", "usage": {"calls": 1, "input_tokens": 4177, "cached_tokens": 3358, "output_tokens": 13, "cost": 0.0}, "cut_off": false, "model": "simulated", "seconds": 0.009}, "entry": "answer"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',7,'{"format": 1, "key": "8635056179bf9bd4fdf1af69cba6cf33", "role": "judge", "purpose": "judge", "sample": 0, "labels": {"stage": "A", "domain": "permissions"}, "answer": {"text": "{\"served\": [], \"findings\": [], \"verdict\": \"pass\"}", "usage": {"calls": 1, "input_tokens": 4116, "cached_tokens": 3358, "output_tokens": 13, "cost": 0.0}, "cut_off": false, "model": "simulated", "seconds": 0.014}, "entry": "answer"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',8,'{"format": 1, "index": 4, "event": {"stage": "A", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "tables", "index": 0, "passed": true, "findings": [], "kind": "voted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',9,'{"format": 1, "index": 5, "event": {"stage": "A", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "permissions", "index": 0, "passed": true, "findings": [], "kind": "voted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',10,'{"format": 1, "index": 6, "event": {"stage": "A", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "dashboards", "index": 0, "passed": true, "findings": [], "kind": "voted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',11,'{"format": 1, "index": 7, "event": {"stage": "D", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "checks": [], "kind": "tried"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',12,'{"format": 1, "key": "da771816096685797f47a61be098cda0", "role": "judge", "purpose": "judge", "sample": 1, "labels": {"stage": "D", "domain": "workflows"}, "answer": {"text": "{\"served\": [], \"findings\": [], \"verdict\": \"pass\"}", "usage": {"calls": 1, "input_tokens": 4168, "cached_tokens": 3358, "output_tokens": 13, "cost": 0.0}, "cut_off": false, "model": "simulated", "seconds": 0.013}, "entry": "answer"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',13,'{"format": 1, "key": "921d0b8b0a3b1afe98ce4dd5028bd4e2", "role": "judge", "purpose": "judge", "sample": 1, "labels": {"stage": "D", "domain": "tables"}, "answer": {"text": "{\"served\": [], \"findings\": [], \"verdict\": \"pass\"}", "usage": {"calls": 1, "input_tokens": 4186, "cached_tokens": 3358, "output_tokens": 13, "cost": 0.0}, "cut_off": false, "model": "simulated", "seconds": 0.015}, "entry": "answer"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',14,'{"format": 1, "key": "ece13731d88dbfba532fec14864ad3ae", "role": "judge", "purpose": "judge", "sample": 1, "labels": {"stage": "D", "domain": "permissions"}, "answer": {"text": "{\"served\": [], \"findings\": [], \"verdict\": \"pass\"}", "usage": {"calls": 1, "input_tokens": 4116, "cached_tokens": 3358, "output_tokens": 13, "cost": 0.0}, "cut_off": false, "model": "simulated", "seconds": 0.014}, "entry": "answer"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',15,'{"format": 1, "key": "f0ff196728e55680c3df5f4f2e480756", "role": "judge", "purpose": "judge", "sample": 1, "labels": {"stage": "D", "domain": "dashboards"}, "answer": {"text": "{\"served\": [], \"findings\": [], \"verdict\": \"pass\"}", "usage": {"calls": 1, "input_tokens": 4177, "cached_tokens": 3358, "output_tokens": 13, "cost": 0.0}, "cut_off": false, "model": "simulated", "seconds": 0.012}, "entry": "answer"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',16,'{"format": 1, "index": 8, "event": {"stage": "D", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "workflows", "index": 1, "passed": true, "findings": [], "kind": "voted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',17,'{"format": 1, "index": 9, "event": {"stage": "D", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "workflows", "won": true, "passes": 2, "fails": 0, "targets": [], "kind": "counted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',18,'{"format": 1, "index": 10, "event": {"stage": "D", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "tables", "index": 1, "passed": true, "findings": [], "kind": "voted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',19,'{"format": 1, "index": 11, "event": {"stage": "D", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "tables", "won": true, "passes": 2, "fails": 0, "targets": [], "kind": "counted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',20,'{"format": 1, "index": 12, "event": {"stage": "D", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "permissions", "index": 1, "passed": true, "findings": [], "kind": "voted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',21,'{"format": 1, "index": 13, "event": {"stage": "D", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "permissions", "won": true, "passes": 2, "fails": 0, "targets": [], "kind": "counted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',22,'{"format": 1, "index": 14, "event": {"stage": "D", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "dashboards", "index": 1, "passed": true, "findings": [], "kind": "voted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',23,'{"format": 1, "index": 15, "event": {"stage": "D", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "dashboards", "won": true, "passes": 2, "fails": 0, "targets": [], "kind": "counted"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('b37e6821b813493ba3af9761953487ed',24,'{"format": 1, "index": 16, "event": {"stage": "D", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "outcome": "released", "cause": null, "message": "The rules find no error, and all four Judges passed this version.", "findings": [], "kind": "ended"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('9e398816e1dd4665845e0e4d49a5805d',0,'{"format": 1, "index": 0, "event": {"document": "# Shop\n\n## Tables\n\n### Orders\n\n- Code: text\n- Price: number\n- Double: formula; expression: `[price] * 2`\n", "query": "Keep orders.", "policy": {"ballot": {"votes": 3, "need": 2, "spoiled": 2}, "budget": {"regular_fallbacks": 2, "hard_fallbacks": 3, "release_fallbacks": 1, "rounds": 5, "candidates": 3, "findings_per_patch": 12, "calls": 80, "tokens": 2000000}, "trial": {"scenarios": true}, "words": {}, "severities": {}, "waivers": [], "house_requirements": [], "platform_notes": [], "overlay": {}}, "hashes": {"prompts": "c71c411adabbc6114e956a8bc448271b", "rubrics": "778a196a61df76b9fe7ebf1f732af46f", "rules": "41e79624337ceba8a538704414a91da6"}, "has_model": true, "kind": "started"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('9e398816e1dd4665845e0e4d49a5805d',1,'{"format": 1, "index": 1, "event": {"stage": "A", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "closed": [{"rule": "unknown-field", "domain": "tables", "severity": "error", "object": "field Orders / Double", "message": "Orders has no field [price]. Write [Price]."}], "kind": "mended"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('9e398816e1dd4665845e0e4d49a5805d',2,'{"format": 1, "index": 2, "event": {"stage": "A", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "findings": [], "kind": "reached"}, "entry": "decision"}');
INSERT INTO "entries" VALUES('9e398816e1dd4665845e0e4d49a5805d',3,'{"format": 1, "key": "6237b118ad8c2daee8f90371ae1a80eb", "role": "judge", "purpose": "judge", "sample": 0, "labels": {"stage": "A", "domain": "workflows"}, "answer": {"text": "{\"served\": [], \"findings\": [], \"verdict\": \"pass\"}", "usage": {"calls": 1, "input_tokens": 4145, "cached_tokens": 3358, "output_tokens": 13, "cost": 0.0}, "cut_off": false, "model": "simulated", "seconds": 0.004}, "entry": "answer"}');
INSERT INTO "entries" VALUES('9e398816e1dd4665845e0e4d49a5805d',4,'{"format": 1, "index": 3, "event": {"stage": "A", "version": "50ed3f0235f0edefac76bcdee20c643fc1dffdceb432e88f576ee0f1bc2af54a", "domain": "workflows", "index": 0, "passed": true, "findings": [], "kind": "voted"}, "entry": "decision"}');
CREATE TABLE idempotency_keys (
	owner TEXT NOT NULL, 
	key_hash TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	request_id TEXT, 
	batch_id TEXT, 
	CONSTRAINT idempotency_keys_pk PRIMARY KEY (owner, key_hash), 
	CONSTRAINT idempotency_keys_batch_id_fk FOREIGN KEY(batch_id) REFERENCES batches (id) ON DELETE CASCADE, 
	CONSTRAINT idempotency_keys_request_id_fk FOREIGN KEY(request_id) REFERENCES requests (id) ON DELETE CASCADE
);
CREATE TABLE inputs (
	job_id TEXT NOT NULL, 
	policy_id TEXT NOT NULL, 
	waivers TEXT NOT NULL, 
	"query" TEXT NOT NULL, 
	document TEXT NOT NULL, 
	CONSTRAINT inputs_pk PRIMARY KEY (job_id), 
	CONSTRAINT inputs_job_id_fk FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE, 
	CONSTRAINT inputs_policy_id_fk FOREIGN KEY(policy_id) REFERENCES policies (id)
);
INSERT INTO "inputs" VALUES('b37e6821b813493ba3af9761953487ed','85e3aed37f8ea5f56a3b20b7272bbe2b','[]','','# Shop

## Tables

### Orders

- Code: text
- Price: number
- Double: formula; expression: `[price] * 2`
');
INSERT INTO "inputs" VALUES('9e398816e1dd4665845e0e4d49a5805d','85e3aed37f8ea5f56a3b20b7272bbe2b','[]','Keep orders.','# Shop

## Tables

### Orders

- Code: text
- Price: number
- Double: formula; expression: `[price] * 2`
');
CREATE TABLE jobs (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	identity TEXT, 
	status TEXT NOT NULL, 
	outcome TEXT, 
	cause TEXT, 
	lease TEXT, 
	lease_holder TEXT, 
	lease_until DOUBLE, 
	recorded INTEGER DEFAULT '0' NOT NULL, 
	crashes INTEGER DEFAULT '0' NOT NULL, 
	setbacks INTEGER DEFAULT '0' NOT NULL, 
	calls BIGINT DEFAULT '0' NOT NULL, 
	input_tokens BIGINT DEFAULT '0' NOT NULL, 
	cached_tokens BIGINT DEFAULT '0' NOT NULL, 
	output_tokens BIGINT DEFAULT '0' NOT NULL, 
	cost DOUBLE DEFAULT '0' NOT NULL, 
	created_at DOUBLE NOT NULL, 
	finished_at DOUBLE, 
	CONSTRAINT jobs_pk PRIMARY KEY (id), 
	CONSTRAINT jobs_owner_identity_uq UNIQUE (owner, identity)
);
INSERT INTO "jobs" VALUES('b37e6821b813493ba3af9761953487ed','ada','7b8a593d8e42090158d8485e1a2dc36a','done','released',NULL,NULL,NULL,NULL,25,0,0,8,33294,26864,104,0.0,1.79888572528899908062e+09,1.7988857260599865913e+09);
INSERT INTO "jobs" VALUES('9e398816e1dd4665845e0e4d49a5805d','ada','f671fa302a071b86ab3596f02802bce2','queued',NULL,NULL,NULL,NULL,NULL,5,0,0,1,4145,3358,13,0.0,1.79888572607398772242e+09,NULL);
CREATE TABLE judgefix_revision (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT judgefix_revision_pkc PRIMARY KEY (version_num)
);
INSERT INTO "judgefix_revision" VALUES('1');
CREATE TABLE policies (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	json TEXT NOT NULL, 
	CONSTRAINT policies_pk PRIMARY KEY (id)
);
INSERT INTO "policies" VALUES('85e3aed37f8ea5f56a3b20b7272bbe2b','default','{"ballot": {"votes": 3, "need": 2, "spoiled": 2}, "budget": {"regular_fallbacks": 2, "hard_fallbacks": 3, "release_fallbacks": 1, "rounds": 5, "candidates": 3, "findings_per_patch": 12, "calls": 80, "tokens": 2000000}, "trial": {"scenarios": true}, "words": {}, "severities": {}, "waivers": [], "house_requirements": [], "platform_notes": [], "overlay": {}}');
CREATE TABLE requests (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	batch_id TEXT, 
	position INTEGER, 
	job_id TEXT, 
	created_at DOUBLE NOT NULL, 
	error TEXT, 
	source TEXT NOT NULL, 
	echo TEXT NOT NULL, 
	CONSTRAINT requests_pk PRIMARY KEY (id), 
	CONSTRAINT requests_batch_id_fk FOREIGN KEY(batch_id) REFERENCES batches (id) ON DELETE CASCADE, 
	CONSTRAINT requests_job_id_fk FOREIGN KEY(job_id) REFERENCES jobs (id), 
	CONSTRAINT requests_batch_id_position_uq UNIQUE (batch_id, position)
);
INSERT INTO "requests" VALUES('b37e6821b813493ba3af9761953487ed','ada',NULL,NULL,'b37e6821b813493ba3af9761953487ed',1.79888572529101085665e+09,NULL,'# Shop','null');
INSERT INTO "requests" VALUES('8257803b3e8a4446ab6454c03ca42b54-1','ada','8257803b3e8a4446ab6454c03ca42b54',0,'9e398816e1dd4665845e0e4d49a5805d',1.79888572607700538636e+09,NULL,'first','{"n": 1}');
CREATE TABLE results (
	job_id TEXT NOT NULL, 
	json TEXT NOT NULL, 
	CONSTRAINT results_pk PRIMARY KEY (job_id), 
	CONSTRAINT results_job_id_fk FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "results" VALUES('b37e6821b813493ba3af9761953487ed','{"outcome": "released", "cause": null, "message": "The rules find no error, and all four Judges passed this version.", "coverage": {"share": 1.0, "tables": 1, "fields": 3}, "document": "# Shop\n\n## Tables\n\n### Orders\n\n- Code: text\n- Price: number\n- Double: formula; expression: `[Price] * 2`\n", "diff": "--- before\n+++ after\n@@ -6,4 +6,4 @@\n \n - Code: text\n - Price: number\n-- Double: formula; expression: `[price] * 2`\n+- Double: formula; expression: `[Price] * 2`\n", "findings": [], "unread": [], "receipts": [], "waivers": [], "waived": [], "usage": {"calls": 8, "input_tokens": 33294, "cached_tokens": 26864, "output_tokens": 104, "cost": 0.0}}');
CREATE TABLE tickets (
	id INTEGER NOT NULL, 
	job_id TEXT NOT NULL, 
	batch_id TEXT, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT tickets_pk PRIMARY KEY (id), 
	CONSTRAINT tickets_batch_id_fk FOREIGN KEY(batch_id) REFERENCES batches (id) ON DELETE CASCADE, 
	CONSTRAINT tickets_job_id_fk FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "tickets" VALUES(1,'9e398816e1dd4665845e0e4d49a5805d','8257803b3e8a4446ab6454c03ca42b54',1.79888572608199405673e+09);
CREATE INDEX batches_owner_created_at_ix ON batches (owner, created_at);
CREATE INDEX jobs_status_outcome_ix ON jobs (status, outcome);
CREATE INDEX requests_job_id_ix ON requests (job_id);
CREATE INDEX requests_owner_batch_id_created_at_ix ON requests (owner, batch_id, created_at);
CREATE INDEX tickets_batch_id_id_ix ON tickets (batch_id, id);
CREATE INDEX tickets_job_id_batch_id_ix ON tickets (job_id, batch_id);
CREATE INDEX idempotency_keys_batch_id_ix ON idempotency_keys (batch_id);
CREATE INDEX idempotency_keys_request_id_ix ON idempotency_keys (request_id);
COMMIT;
