BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0005');
CREATE TABLE api_keys (
	id VARCHAR NOT NULL, 
	tenant VARCHAR NOT NULL, 
	digest VARCHAR NOT NULL, 
	operator BOOLEAN NOT NULL, 
	expires_at DATETIME, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_api_keys PRIMARY KEY (id), 
	CONSTRAINT uq_api_keys_digest UNIQUE (digest)
);
CREATE TABLE bundles (
	id INTEGER NOT NULL, 
	tenant VARCHAR NOT NULL, 
	shipped BOOLEAN NOT NULL, 
	name VARCHAR NOT NULL, 
	version VARCHAR NOT NULL, 
	language VARCHAR NOT NULL, 
	manifest JSON NOT NULL, 
	digest VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	archive BLOB NOT NULL, 
	CONSTRAINT pk_bundles PRIMARY KEY (id), 
	CONSTRAINT uq_bundles_tenant_name_version UNIQUE (tenant, name, version)
);
CREATE TABLE callback_attempts (
	event_number INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	tenant VARCHAR NOT NULL, 
	status INTEGER, 
	error VARCHAR, 
	duration_s DOUBLE NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_callback_attempts PRIMARY KEY (event_number, attempt), 
	CONSTRAINT fk_callback_attempts_event_number FOREIGN KEY(event_number) REFERENCES callback_events (number) ON DELETE CASCADE
);
CREATE TABLE callback_events (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id VARCHAR NOT NULL, 
	tenant VARCHAR NOT NULL, 
	response_id VARCHAR, 
	subject VARCHAR NOT NULL, 
	revision INTEGER NOT NULL, 
	url VARCHAR NOT NULL, 
	receiver VARCHAR NOT NULL, 
	state VARCHAR NOT NULL, 
	attempts INTEGER NOT NULL, 
	due_at DATETIME, 
	first_tried_at DATETIME, 
	created_at DATETIME NOT NULL, 
	body TEXT, 
	CONSTRAINT uq_callback_events_id UNIQUE (id), 
	CONSTRAINT uq_callback_events_subject_revision UNIQUE (subject, revision), 
	CONSTRAINT fk_callback_events_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
CREATE TABLE deployments (
	id INTEGER NOT NULL, 
	tenant VARCHAR NOT NULL, 
	language VARCHAR NOT NULL, 
	role VARCHAR NOT NULL, 
	bundle_id INTEGER NOT NULL, 
	withdrawn_at DATETIME, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_deployments PRIMARY KEY (id), 
	CONSTRAINT fk_deployments_bundle_id FOREIGN KEY(bundle_id) REFERENCES bundles (id)
);
CREATE TABLE exposures (
	tenant VARCHAR NOT NULL, 
	form_id VARCHAR NOT NULL, 
	form_version INTEGER NOT NULL, 
	item_id VARCHAR NOT NULL, 
	shown INTEGER NOT NULL, 
	CONSTRAINT pk_exposures PRIMARY KEY (tenant, form_id, form_version, item_id)
);
INSERT INTO "exposures" VALUES('default','adaptive',1,'open',1);
INSERT INTO "exposures" VALUES('default','adaptive',1,'read',1);
CREATE TABLE extractions (
	response_id VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	tenant VARCHAR NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_extractions PRIMARY KEY (response_id, "key"), 
	CONSTRAINT fk_extractions_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
CREATE TABLE forms (
	tenant VARCHAR NOT NULL, 
	id VARCHAR NOT NULL, 
	version INTEGER NOT NULL, 
	form JSON NOT NULL, 
	candidates INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_forms PRIMARY KEY (tenant, id, version)
);
INSERT INTO "forms" VALUES('default','fixed',1,'{"title": "Speaking test", "language": "en", "retries": 2, "show_report": true, "mode": "fixed", "items": [{"id": "read", "weight": 1.0}, {"id": "day", "weight": 2.0}], "min_scored_share": 0.8}',0,'2027-01-01 08:56:26.876401');
INSERT INTO "forms" VALUES('default','adaptive',1,'{"title": "Speaking test", "language": "en", "retries": 2, "show_report": true, "mode": "adaptive", "items": ["read", "open"], "min_items": 2, "max_items": 2, "standard_error": 0.3, "max_exposure": 1.0, "balance": null}',1,'2027-01-01 08:56:26.899698');
CREATE TABLE handoffs (
	job_id INTEGER NOT NULL, 
	stage VARCHAR NOT NULL, 
	tenant VARCHAR NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_handoffs PRIMARY KEY (job_id, stage), 
	CONSTRAINT fk_handoffs_job_id FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
CREATE TABLE item_kind_models (
	tenant VARCHAR NOT NULL, 
	language VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	model VARCHAR NOT NULL, 
	CONSTRAINT pk_item_kind_models PRIMARY KEY (tenant, language, kind)
);
CREATE TABLE item_media (
	tenant VARCHAR NOT NULL, 
	id VARCHAR NOT NULL, 
	media_type VARCHAR NOT NULL, 
	CONSTRAINT pk_item_media PRIMARY KEY (tenant, id)
);
INSERT INTO "item_media" VALUES('default','be21aef17f0baf04b1bf148f8a23bda4e879b346a64637fdd711bea012e646a8','image/png');
CREATE TABLE item_versions (
	tenant VARCHAR NOT NULL, 
	id VARCHAR NOT NULL, 
	version INTEGER NOT NULL, 
	item JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_item_versions PRIMARY KEY (tenant, id, version)
);
INSERT INTO "item_versions" VALUES('default','read',1,'{"kind": "reading", "language": "en", "prompt": null, "audio": null, "picture": null, "picture_description": null, "text": "The boats leave at noon.", "options": [], "correct": null, "accepted": [], "required_words": [], "keywords": [], "samples": [], "topic": null, "model": null, "trait": "overall", "cuts": [4.0, 6.0, 8.0], "discrimination": 1.0, "thresholds": [-1.0, 0.5, 2.0], "calibrated": true, "preparation_s": 15, "answer_s": 40}','2027-01-01 08:56:26.824367');
INSERT INTO "item_versions" VALUES('default','day',1,'{"kind": "blank_filling", "language": "en", "prompt": null, "audio": null, "picture": null, "picture_description": null, "text": "The day after Friday is ___.", "options": [], "correct": null, "accepted": ["Sunday"], "required_words": [], "keywords": [], "samples": [], "topic": null, "model": null, "trait": "correct", "cuts": [], "discrimination": 1.0, "thresholds": [0.0], "calibrated": false, "preparation_s": 15, "answer_s": 40}','2027-01-01 08:56:26.824377');
INSERT INTO "item_versions" VALUES('default','pick',1,'{"kind": "multiple_choice", "language": "en", "prompt": null, "audio": null, "picture": null, "picture_description": null, "text": null, "options": ["Good morning.", "Good night."], "correct": "Good night.", "accepted": [], "required_words": [], "keywords": [], "samples": [], "topic": null, "model": null, "trait": "correct", "cuts": [], "discrimination": 1.0, "thresholds": [0.0], "calibrated": false, "preparation_s": 15, "answer_s": 40}','2027-01-01 08:56:26.824381');
INSERT INTO "item_versions" VALUES('default','make',1,'{"kind": "sentence_generation", "language": "en", "prompt": null, "audio": null, "picture": null, "picture_description": null, "text": null, "options": [], "correct": null, "accepted": [], "required_words": ["rain"], "keywords": [], "samples": ["I like rain."], "topic": null, "model": null, "trait": "coverage", "cuts": [1.0], "discrimination": 1.0, "thresholds": [0.0], "calibrated": false, "preparation_s": 15, "answer_s": 40}','2027-01-01 08:56:26.824383');
INSERT INTO "item_versions" VALUES('default','open',1,'{"kind": "open_answer", "language": "en", "prompt": "Name the colour.", "audio": null, "picture": "be21aef17f0baf04b1bf148f8a23bda4e879b346a64637fdd711bea012e646a8", "picture_description": null, "text": null, "options": [], "correct": null, "accepted": [], "required_words": [], "keywords": ["red"], "samples": [], "topic": "Colours", "model": null, "trait": "overall", "cuts": [4.0, 6.0, 8.0], "discrimination": 1.0, "thresholds": [-1.0, 0.0, 1.0], "calibrated": false, "preparation_s": 15, "answer_s": 40}','2027-01-01 08:56:26.824384');
INSERT INTO "item_versions" VALUES('default','day',2,'{"kind": "blank_filling", "language": "en", "prompt": null, "audio": null, "picture": null, "picture_description": null, "text": "The day after Friday is ___.", "options": [], "correct": null, "accepted": ["Saturday"], "required_words": [], "keywords": [], "samples": [], "topic": null, "model": null, "trait": "correct", "cuts": [], "discrimination": 1.0, "thresholds": [0.0], "calibrated": false, "preparation_s": 15, "answer_s": 40}','2027-01-01 08:56:28.505227');
CREATE TABLE items (
	tenant VARCHAR NOT NULL, 
	id VARCHAR NOT NULL, 
	version INTEGER NOT NULL, 
	retired BOOLEAN NOT NULL, 
	kind VARCHAR NOT NULL, 
	language VARCHAR NOT NULL, 
	discrimination DOUBLE NOT NULL, 
	thresholds JSON NOT NULL, 
	CONSTRAINT pk_items PRIMARY KEY (tenant, id)
);
INSERT INTO "items" VALUES('default','read',1,0,'reading','en',1.0,'[-1.0, 0.5, 2.0]');
INSERT INTO "items" VALUES('default','day',2,0,'blank_filling','en',1.0,'[0.0]');
INSERT INTO "items" VALUES('default','pick',1,0,'multiple_choice','en',1.0,'[0.0]');
INSERT INTO "items" VALUES('default','make',1,0,'sentence_generation','en',1.0,'[0.0]');
INSERT INTO "items" VALUES('default','open',1,0,'open_answer','en',1.0,'[-1.0, 0.0, 1.0]');
CREATE TABLE jobs (
	id INTEGER NOT NULL, 
	tenant VARCHAR NOT NULL, 
	response_id VARCHAR NOT NULL, 
	purpose VARCHAR NOT NULL, 
	bundle_id INTEGER, 
	recipe JSON NOT NULL, 
	stage VARCHAR NOT NULL, 
	queue VARCHAR NOT NULL, 
	priority VARCHAR NOT NULL, 
	turn BIGINT NOT NULL, 
	attempts INTEGER NOT NULL, 
	lease VARCHAR, 
	available_at DATETIME NOT NULL, 
	queued_at DATETIME NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_jobs PRIMARY KEY (id), 
	CONSTRAINT fk_jobs_bundle_id FOREIGN KEY(bundle_id) REFERENCES bundles (id), 
	CONSTRAINT fk_jobs_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
CREATE TABLE loose_audio (
	"key" VARCHAR NOT NULL, 
	tenant VARCHAR NOT NULL, 
	delete_at DATETIME NOT NULL, 
	CONSTRAINT pk_loose_audio PRIMARY KEY ("key")
);
CREATE TABLE monitor_baselines (
	tenant VARCHAR NOT NULL, 
	bundle_id INTEGER NOT NULL, 
	document JSON NOT NULL, 
	CONSTRAINT pk_monitor_baselines PRIMARY KEY (tenant, bundle_id), 
	CONSTRAINT fk_monitor_baselines_bundle_id FOREIGN KEY(bundle_id) REFERENCES bundles (id)
);
CREATE TABLE monitor_counts (
	tenant VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	labels VARCHAR NOT NULL, 
	value DOUBLE NOT NULL, 
	CONSTRAINT pk_monitor_counts PRIMARY KEY (tenant, name, labels)
);
CREATE TABLE monitor_findings (
	tenant VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	document JSON NOT NULL, 
	CONSTRAINT pk_monitor_findings PRIMARY KEY (tenant, kind)
);
CREATE TABLE monitor_minutes (
	tenant VARCHAR NOT NULL, 
	minute BIGINT NOT NULL, 
	name VARCHAR NOT NULL, 
	value DOUBLE NOT NULL, 
	CONSTRAINT pk_monitor_minutes PRIMARY KEY (tenant, minute, name)
);
CREATE TABLE monitor_tasks (
	tenant VARCHAR NOT NULL, 
	task VARCHAR NOT NULL, 
	succeeded_at DATETIME NOT NULL, 
	CONSTRAINT pk_monitor_tasks PRIMARY KEY (task)
);
CREATE TABLE outcomes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	tenant VARCHAR NOT NULL, 
	cause VARCHAR NOT NULL, 
	priority VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	reason_code VARCHAR, 
	model_name VARCHAR, 
	model_version VARCHAR, 
	needs_review BOOLEAN NOT NULL, 
	latency_s DOUBLE NOT NULL, 
	audio_s DOUBLE NOT NULL, 
	scores JSON NOT NULL, 
	created_at DATETIME NOT NULL
);
INSERT INTO "outcomes" VALUES(1,'default','first','live','scored',NULL,NULL,NULL,0,0.167443,4.0,'{"overall": 7.0}','2027-01-01 08:56:27.664558');
INSERT INTO "outcomes" VALUES(2,'default','first','live','scored',NULL,NULL,NULL,0,0.033152,4.0,'{"overall": 7.0}','2027-01-01 08:56:27.952874');
INSERT INTO "outcomes" VALUES(3,'default','first','live','scored',NULL,NULL,NULL,0,0.039803,4.0,'{"overall": 7.0}','2027-01-01 08:56:28.963038');
CREATE TABLE ratings (
	response_id VARCHAR NOT NULL, 
	rater VARCHAR NOT NULL, 
	trait VARCHAR NOT NULL, 
	tenant VARCHAR NOT NULL, 
	value DOUBLE NOT NULL, 
	scale_low DOUBLE, 
	scale_high DOUBLE, 
	final BOOLEAN NOT NULL, 
	flagged BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_ratings PRIMARY KEY (response_id, rater, trait), 
	CONSTRAINT fk_ratings_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
CREATE TABLE response_features (
	response_id VARCHAR NOT NULL, 
	tenant VARCHAR NOT NULL, 
	bundle_id INTEGER, 
	created_at DATETIME NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_response_features PRIMARY KEY (response_id), 
	CONSTRAINT fk_response_features_bundle_id FOREIGN KEY(bundle_id) REFERENCES bundles (id), 
	CONSTRAINT fk_response_features_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
INSERT INTO "response_features" VALUES('01a2d076f8134af45f56a4e6b7fcb95b','default',NULL,'2027-01-01 08:56:27.741046',X'82A86D6561737572657381A57770736563CB4004000000000000A866616D696C69657381A46368656E82A56E616D657392A57770736563A773696C6D65616EA676616C75657393A33C6638920102C4100000000000000440000000000000D03F');
INSERT INTO "response_features" VALUES('01a2d076f9f49048c5d133b21b884bb1','default',NULL,'2027-01-01 08:56:27.973703',X'82A86D6561737572657381A57770736563CB4004000000000000A866616D696C69657381A46368656E82A56E616D657392A57770736563A773696C6D65616EA676616C75657393A33C6638920102C4100000000000000440000000000000D03F');
INSERT INTO "response_features" VALUES('01a2d076fde39da0439f7546c2aee00b','default',NULL,'2027-01-01 08:56:30.193872',X'82A86D6561737572657381A57770736563CB4004000000000000A866616D696C69657381A46368656E82A56E616D657392A57770736563A773696C6D65616EA676616C75657393A33C6638920102C4100000000000000440000000000000D03F');
CREATE TABLE responses (
	id VARCHAR NOT NULL, 
	tenant VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	pending BOOLEAN NOT NULL, 
	revision INTEGER NOT NULL, 
	language VARCHAR NOT NULL, 
	item_id VARCHAR, 
	speaker VARCHAR, 
	"group" VARCHAR, 
	priority VARCHAR NOT NULL, 
	callback_url VARCHAR, 
	idempotency_key VARCHAR, 
	fingerprint VARCHAR NOT NULL, 
	bundle_id INTEGER, 
	model_name VARCHAR, 
	model_version VARCHAR, 
	needs_review BOOLEAN NOT NULL, 
	lottery DOUBLE NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	task JSON NOT NULL, 
	context JSON NOT NULL, 
	metadata JSON NOT NULL, 
	CONSTRAINT pk_responses PRIMARY KEY (id), 
	CONSTRAINT fk_responses_bundle_id FOREIGN KEY(bundle_id) REFERENCES bundles (id), 
	CONSTRAINT uq_responses_tenant_idempotency_key UNIQUE (tenant, idempotency_key)
);
INSERT INTO "responses" VALUES('01a2d076f8134af45f56a4e6b7fcb95b','default','scored',0,1,'en','read','007',NULL,'live',NULL,'test/01a2d076f6c7a424d29284fa30c68b3d/1','be3bbee36d09ee1a5120198fd5f20cfcad24207e3a971984ff81126c25841e95',NULL,NULL,NULL,0,4.74449505696108331243e-01,'2027-01-01 08:56:27.411958','2027-01-01 08:56:27.679418','{"language": "en", "text": "The boats leave at noon.", "prompt": null, "keywords": [], "samples": [], "choices": [], "brief": false}','{"sitting": "01a2d076f6c7a424d29284fa30c68b3d", "item_version": 1}','{"test": "01a2d076f6c7a424d29284fa30c68b3d", "turn": 1}');
INSERT INTO "responses" VALUES('01a2d076f9f49048c5d133b21b884bb1','default','scored',0,1,'en','day','007',NULL,'live',NULL,'test/01a2d076f6c7a424d29284fa30c68b3d/2','6f548bd6ae986e37a45edccffbf4813c1e76890512c2a528b8a1498102f40692',NULL,NULL,NULL,0,0.745440817696772,'2027-01-01 08:56:27.892593','2027-01-01 08:56:27.953115','{"language": "en", "text": null, "prompt": null, "keywords": [], "samples": [], "choices": [], "brief": true}','{"sitting": "01a2d076f6c7a424d29284fa30c68b3d", "item_version": 1}','{"test": "01a2d076f6c7a424d29284fa30c68b3d", "turn": 2}');
INSERT INTO "responses" VALUES('01a2d076fde39da0439f7546c2aee00b','default','scored',0,1,'en','open','007',NULL,'live',NULL,'test/01a2d076fce1cf7ce808754e1809f830/1','4422cf47890cec070072e499f15b6b4e0da618890a00d6bdfaae156fd989cd73',NULL,NULL,NULL,0,4.82427379064267691788e-01,'2027-01-01 08:56:28.899326','2027-01-01 08:56:28.963177','{"language": "en", "text": null, "prompt": "Colours", "keywords": ["red"], "samples": [], "choices": [], "brief": false}','{"sitting": "01a2d076fce1cf7ce808754e1809f830", "item_version": 1}','{"test": "01a2d076fce1cf7ce808754e1809f830", "turn": 1}');
CREATE TABLE revisions (
	response_id VARCHAR NOT NULL, 
	revision INTEGER NOT NULL, 
	tenant VARCHAR NOT NULL, 
	cause VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	bundle_id INTEGER, 
	created_at DATETIME NOT NULL, 
	result JSON NOT NULL, 
	CONSTRAINT pk_revisions PRIMARY KEY (response_id, revision), 
	CONSTRAINT fk_revisions_bundle_id FOREIGN KEY(bundle_id) REFERENCES bundles (id), 
	CONSTRAINT fk_revisions_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
INSERT INTO "revisions" VALUES('01a2d076f8134af45f56a4e6b7fcb95b',1,'default','first','scored',NULL,'2027-01-01 08:56:27.679418','{"status": "scored", "model": null, "language": "en", "scores": {"overall": {"value": 7.0, "low": 6.0, "high": 8.0, "scale": [0.0, 10.0]}}, "reason": null, "needs_review": false, "flags": [], "transcript": {"text": "a constructed answer", "words": []}, "reading": null, "choice": null, "measures": {}, "explanation": null, "audio": {"duration_s": 4.0}, "id": "01a2d076f8134af45f56a4e6b7fcb95b", "revision": 1, "item_id": "read", "speaker": "007", "group": null, "item": {"id": "read", "version": 1, "kind": "reading", "trait": "overall", "value": 7.0, "category": 2, "categories": 4, "credit": 0.7, "correct": null, "option": null, "accepted": null, "completeness": null, "miscues": null, "words_used": null, "words_missing": null, "coverage": null, "closeness": null, "relevance": null, "vocabulary": null}, "settled": null, "rescoring": false, "created_at": "2027-01-01T08:56:27.411958Z", "updated_at": "2027-01-01T08:56:27.679418Z", "metadata": {"test": "01a2d076f6c7a424d29284fa30c68b3d", "turn": 1}}');
INSERT INTO "revisions" VALUES('01a2d076f9f49048c5d133b21b884bb1',1,'default','first','scored',NULL,'2027-01-01 08:56:27.953115','{"status": "scored", "model": null, "language": "en", "scores": {"overall": {"value": 7.0, "low": 6.0, "high": 8.0, "scale": [0.0, 10.0]}}, "reason": null, "needs_review": false, "flags": [], "transcript": {"text": "Sunday", "words": []}, "reading": null, "choice": null, "measures": {}, "explanation": null, "audio": {"duration_s": 4.0}, "id": "01a2d076f9f49048c5d133b21b884bb1", "revision": 1, "item_id": "day", "speaker": "007", "group": null, "item": {"id": "day", "version": 1, "kind": "blank_filling", "trait": "correct", "value": 1.0, "category": 1, "categories": 2, "credit": 1.0, "correct": true, "option": null, "accepted": "Sunday", "completeness": null, "miscues": null, "words_used": null, "words_missing": null, "coverage": null, "closeness": null, "relevance": null, "vocabulary": null}, "settled": null, "rescoring": false, "created_at": "2027-01-01T08:56:27.892593Z", "updated_at": "2027-01-01T08:56:27.953115Z", "metadata": {"test": "01a2d076f6c7a424d29284fa30c68b3d", "turn": 2}}');
INSERT INTO "revisions" VALUES('01a2d076fde39da0439f7546c2aee00b',1,'default','first','scored',NULL,'2027-01-01 08:56:28.963177','{"status": "scored", "model": null, "language": "en", "scores": {"overall": {"value": 7.0, "low": 6.0, "high": 8.0, "scale": [0.0, 10.0]}}, "reason": null, "needs_review": false, "flags": [], "transcript": {"text": "a constructed answer", "words": []}, "reading": null, "choice": null, "measures": {}, "explanation": null, "audio": {"duration_s": 4.0}, "id": "01a2d076fde39da0439f7546c2aee00b", "revision": 1, "item_id": "open", "speaker": "007", "group": null, "item": {"id": "open", "version": 1, "kind": "open_answer", "trait": "overall", "value": 7.0, "category": 2, "categories": 4, "credit": 0.7, "correct": null, "option": null, "accepted": null, "completeness": null, "miscues": null, "words_used": [], "words_missing": ["red"], "coverage": 0.0, "closeness": null, "relevance": null, "vocabulary": {"words": 3, "distinct_words": 3, "rare_word_share": null}}, "settled": null, "rescoring": false, "created_at": "2027-01-01T08:56:28.899326Z", "updated_at": "2027-01-01T08:56:28.963177Z", "metadata": {"test": "01a2d076fce1cf7ce808754e1809f830", "turn": 1}}');
CREATE TABLE shadow_scores (
	response_id VARCHAR NOT NULL, 
	bundle_id INTEGER NOT NULL, 
	tenant VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	scores JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_shadow_scores PRIMARY KEY (response_id, bundle_id), 
	CONSTRAINT fk_shadow_scores_bundle_id FOREIGN KEY(bundle_id) REFERENCES bundles (id), 
	CONSTRAINT fk_shadow_scores_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE CASCADE
);
CREATE TABLE sitting_turns (
	tenant VARCHAR NOT NULL, 
	sitting_id VARCHAR NOT NULL, 
	number INTEGER NOT NULL, 
	item_id VARCHAR NOT NULL, 
	item_version INTEGER NOT NULL, 
	shown_at DATETIME NOT NULL, 
	showings INTEGER NOT NULL, 
	response_id VARCHAR, 
	verdict JSON, 
	CONSTRAINT pk_sitting_turns PRIMARY KEY (sitting_id, number), 
	CONSTRAINT fk_sitting_turns_sitting_id FOREIGN KEY(sitting_id) REFERENCES sittings (id) ON DELETE CASCADE, 
	CONSTRAINT fk_sitting_turns_response_id FOREIGN KEY(response_id) REFERENCES responses (id) ON DELETE SET NULL
);
INSERT INTO "sitting_turns" VALUES('default','01a2d076f6c7a424d29284fa30c68b3d',1,'read',1,'2027-01-01 08:56:27.204248',1,'01a2d076f8134af45f56a4e6b7fcb95b','{"state": "scored", "reason": null, "category": 2, "credit": 0.7, "needs_review": false}');
INSERT INTO "sitting_turns" VALUES('default','01a2d076f6c7a424d29284fa30c68b3d',2,'day',1,'2027-01-01 08:56:27.795312',1,'01a2d076f9f49048c5d133b21b884bb1','{"state": "scored", "reason": null, "category": 1, "credit": 1.0, "needs_review": false}');
INSERT INTO "sitting_turns" VALUES('default','01a2d076fce1cf7ce808754e1809f830',1,'open',1,'2027-01-01 08:56:28.816729',1,'01a2d076fde39da0439f7546c2aee00b','{"state": "scored", "reason": null, "category": 2, "credit": 0.7, "needs_review": false}');
INSERT INTO "sitting_turns" VALUES('default','01a2d076fce1cf7ce808754e1809f830',2,'read',1,'2027-01-01 08:56:30.286453',1,NULL,NULL);
CREATE TABLE sittings (
	tenant VARCHAR NOT NULL, 
	id VARCHAR NOT NULL, 
	form_id VARCHAR NOT NULL, 
	form_version INTEGER NOT NULL, 
	metadata JSON NOT NULL, 
	token_digest VARCHAR NOT NULL, 
	expires_at DATETIME NOT NULL, 
	revision INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	speaker VARCHAR, 
	"group" VARCHAR, 
	callback_url VARCHAR, 
	stop_reason VARCHAR, 
	report JSON, 
	CONSTRAINT pk_sittings PRIMARY KEY (id), 
	CONSTRAINT uq_sittings_token_digest UNIQUE (token_digest)
);
INSERT INTO "sittings" VALUES('default','01a2d076f6c7a424d29284fa30c68b3d','fixed',1,'{}','524562b50603df683c717b426d93168cb084f197a4413060d10f6e20d8db088e','2999-01-01 00:00:00.000000',1,'2027-01-01 08:56:27.079127','007',NULL,NULL,'length','{"ability": null, "total": {"value": 90.0, "scored_share": 1.0}, "notes": [], "type": "test.report", "id": "01a2d076f6c7a424d29284fa30c68b3d", "revision": 1, "status": "finished", "stop_reason": "length", "form": "fixed", "form_version": 1, "mode": "fixed", "speaker": "007", "group": null, "needs_review": false, "turns": [{"turn": 1, "item_id": "read", "item_version": 1, "kind": "reading", "response_id": "01a2d076f8134af45f56a4e6b7fcb95b", "state": "scored", "reason": null, "category": 2, "categories": 4, "credit": 0.7, "weight": 1.0, "needs_review": false, "showings": 1}, {"turn": 2, "item_id": "day", "item_version": 1, "kind": "blank_filling", "response_id": "01a2d076f9f49048c5d133b21b884bb1", "state": "scored", "reason": null, "category": 1, "categories": 2, "credit": 1.0, "weight": 2.0, "needs_review": false, "showings": 1}], "created_at": "2027-01-01T08:56:27.079127Z", "expires_at": "2027-01-02T08:56:27.079135Z", "metadata": {}}');
INSERT INTO "sittings" VALUES('default','01a2d076fce1cf7ce808754e1809f830','adaptive',1,'{}','603cd3ce62d5b188a7997b871b1d4410d05ac18d10de62819e29f37a6944b443','2999-01-01 00:00:00.000000',0,'2027-01-01 08:56:28.641260','007',NULL,NULL,NULL,NULL);
CREATE TABLE stage_runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	tenant VARCHAR NOT NULL, 
	stage VARCHAR NOT NULL, 
	outcome VARCHAR NOT NULL, 
	wait_s DOUBLE NOT NULL, 
	work_s DOUBLE NOT NULL, 
	created_at DATETIME NOT NULL
);
CREATE TABLE tenants (
	tenant VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_tenants PRIMARY KEY (tenant)
);
INSERT INTO "tenants" VALUES('default','2027-01-01 08:56:25.559684');
CREATE TABLE webhook_secrets (
	tenant VARCHAR NOT NULL, 
	secret VARCHAR NOT NULL, 
	configured BOOLEAN NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT pk_webhook_secrets PRIMARY KEY (tenant, secret)
);
CREATE INDEX ix_deployments_tenant_language_role ON deployments (tenant, language, role);
CREATE INDEX ix_responses_created_at ON responses (created_at);
CREATE INDEX ix_responses_tenant_bundle_id_created_at ON responses (tenant, bundle_id, created_at);
CREATE INDEX ix_responses_tenant_created_at_id ON responses (tenant, created_at, id);
CREATE INDEX ix_responses_tenant_item_id_created_at_id ON responses (tenant, item_id, created_at, id);
CREATE INDEX ix_responses_tenant_needs_review_created_at_id ON responses (tenant, needs_review, created_at, id);
CREATE INDEX ix_responses_tenant_needs_review_updated_at_id ON responses (tenant, needs_review, updated_at, id);
CREATE INDEX ix_responses_tenant_speaker_created_at_id ON responses (tenant, speaker, created_at, id);
CREATE INDEX ix_responses_tenant_status_created_at_id ON responses (tenant, status, created_at, id);
CREATE INDEX ix_responses_tenant_status_updated_at_id ON responses (tenant, status, updated_at, id);
CREATE INDEX ix_responses_tenant_updated_at_id ON responses (tenant, updated_at, id);
CREATE INDEX ix_jobs_queue_priority_turn_id ON jobs (queue, priority, turn, id);
CREATE INDEX ix_jobs_response_id ON jobs (response_id);
CREATE INDEX ix_jobs_tenant_priority_queue_turn ON jobs (tenant, priority, queue, turn);
CREATE INDEX ix_ratings_tenant_created_at ON ratings (tenant, created_at);
CREATE INDEX ix_callback_events_response_id ON callback_events (response_id);
CREATE INDEX ix_callback_events_tenant_number ON callback_events (tenant, number);
CREATE INDEX ix_callback_events_tenant_state_number ON callback_events (tenant, state, number);
CREATE INDEX ix_callback_events_receiver_due_at ON callback_events (receiver, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ix_responses_tenant_lottery_created_at ON responses (tenant, lottery, created_at);
CREATE INDEX ix_sittings_created_at ON sittings (created_at);
CREATE INDEX ix_sittings_stop_reason_expires_at ON sittings (stop_reason, expires_at);
CREATE INDEX ix_sittings_tenant_id ON sittings (tenant, id);
CREATE INDEX ix_sittings_tenant_speaker_id ON sittings (tenant, speaker, id);
CREATE INDEX ix_sittings_tenant_form_id_id ON sittings (tenant, form_id, id);
CREATE INDEX ix_sitting_turns_tenant ON sitting_turns (tenant);
CREATE INDEX ix_sitting_turns_response_id ON sitting_turns (response_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('outcomes',3);
COMMIT;
