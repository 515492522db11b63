insert into messaging_position (partition_id, group_id, topic, partition_no, token, topic_id, owner, version, next_offset, next_seq, guard_mark, guard_streak, suspended_millis, crashes) values
(6577613535712941408, 'version-1-postgresql', 'version-1-postgresql-held', 0, '95e3c37b-8f44-4df1-9182-f9340ea4ad56', 'AdaqPLv8QqmrvlDhnq4VNA', null, 7, 6, 1798745487163006, 0, 0, 0, 0),
(-5818756643393733710, 'version-1-postgresql', 'version-1-postgresql-plain', 0, '6c7a4fdf-68f0-434b-ae98-413f48b842de', 'soFNzcQaRRiFCAQKYuCeRA', null, 8, 10, 1798745487162010, 0, 1, 0, 0);
insert into messaging_inbox (partition_id, seq, winner_seq, dead_letter_id, received_at, due_at, key_hash, record_offset, record_timestamp, partition_no, size, failures, retries, transient_retries, strikes, failed, alone, counted, append_time, state, group_id, topic, handler, record_key, record_value, headers, failed_at, exception_type, root_cause_type, frame, exception_message, stack_trace) values
(-5818756643393733710, 1798745487162007, 1798745487162007, 0, 1798745487241, 1798749087243, -5808561271200422464, 7, 1798745487210, 0, 15, 1, 1, 0, 0, true, true, true, false, 'WAITING', 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', '\x65', '\x736c6f772d31', '\x00000002696400000006736c6f772d31', 1798745487243, 'MakeDumps$Slow', 'MakeDumps$Slow', '', 'slow', ''),
(-5818756643393733710, 1798745487162008, 1798745487162008, 0, 1798745487241, 1798745487241, -5808561271200422464, 8, 1798745487230, 0, 33, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', '\x65', '\x6f6b2d626568696e642d7265747279', '\x0000000269640000000f6f6b2d626568696e642d7265747279', null, null, null, null, null, null),
(-5818756643393733710, 1798745487162009, 1798745487162009, 0, 1798745487261, 1798745487264, -5808557972665537831, 9, 1798745487250, 0, 29, 1, 1, 0, 0, true, true, false, false, 'FAILED', 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', '\x66', '\x6261642d756e7772697474656e', '\x0000000269640000000d6261642d756e7772697474656e', 1798745487264, 'MakeDumps$Bad', 'MakeDumps$Bad', '', 'bad', 'MakeDumps$Bad: bad
'),
(6577613535712941408, 1798745487163000, 1798745487163000, 0, 1798745487286, 1798745487290, -5808546977549255721, 0, 1798745487270, 0, 1, 1, 1, 0, 0, true, true, false, false, 'HELD', 'version-1-postgresql', 'version-1-postgresql-held', 'held', '\x68', null, '\x', null, null, null, null, null, null),
(6577613535712941408, 1798745487163001, 1798745487163001, 0, 1798745487301, 1798745487301, -5808546977549255721, 1, 1798745487288, 0, 35, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-postgresql', 'version-1-postgresql-held', 'held', '\x68', '\x6f6b2d626568696e642d717565756564', '\x000000026964000000106f6b2d626568696e642d717565756564', null, null, null, null, null, null),
(6577613535712941408, 1798745487163002, 1798745487163002, 0, 1798745487319, 1798745487323, -5808548077060883932, 2, 1798745487312, 0, 1, 1, 1, 0, 0, true, true, false, false, 'HELD', 'version-1-postgresql', 'version-1-postgresql-held', 'held', '\x69', null, '\x', null, null, null, null, null, null),
(6577613535712941408, 1798745487163003, 1798745487163003, 0, 1798745487342, 1798745487342, -5808548077060883932, 3, 1798745487332, 0, 31, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-postgresql', 'version-1-postgresql-held', 'held', '\x69', '\x6f6b2d626568696e642d68656c64', '\x0000000269640000000e6f6b2d626568696e642d68656c64', null, null, null, null, null, null),
(6577613535712941408, 1798745487163004, 1798745487163004, 0, 1798745487356, 1798745487359, -5808544778525999299, 4, 1798745487351, 0, 39, 1, 1, 0, 0, true, true, false, false, 'FAILED', 'version-1-postgresql', 'version-1-postgresql-held', 'held', '\x6a', '\x6261642d68656c642d756e7772697474656e', '\x000000026964000000126261642d68656c642d756e7772697474656e', 1798745487358, 'MakeDumps$Bad', 'MakeDumps$Bad', '', 'bad', 'MakeDumps$Bad: bad
'),
(6577613535712941408, 1798745487163005, 1798745487163005, 0, 1798745487371, 1798745487371, -5808544778525999299, 5, 1798745487365, 0, 41, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-postgresql', 'version-1-postgresql-held', 'held', '\x6a', '\x6f6b2d626568696e642d756e7772697474656e', '\x000000026964000000136f6b2d626568696e642d756e7772697474656e', null, null, null, null, null, null),
(-5818756643393733710, 1798745487162006, 1798745487162006, 5, 1798745487642, 1798749087645, null, 6, 1798745487195, 0, 26, 1, 1, 0, 0, true, true, false, false, 'WAITING', 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', null, '\x6261642d7265747279696e67', '\x0000000269640000000c6261642d7265747279696e67', 1798745487645, 'MakeDumps$Slow', 'MakeDumps$Slow', '', 'slow', '');
insert into messaging_dead_letter (id, partition_id, seq, winner_seq, kind_id, failed_at, key_hash, record_offset, record_timestamp, partition_no, size, attempts, replays, append_time, group_id, topic, handler, exception_type, root_cause_type, frame, record_key, record_value, headers, exception_message, stack_trace) values
(1, -5818756643393733710, 1798745487162001, 1798745487162001, -6599838308823040011, 1798745487222, -5808553574619024987, 1, 1798745487088, 0, 29, 1, 0, false, 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', '\x62', '\x6261642d6f76657274616b656e', '\x0000000269640000000d6261642d6f76657274616b656e', 'bad', 'MakeDumps$Bad: bad
'),
(2, -5818756643393733710, 1798745487162003, 1798745487162003, -6599838308823040011, 1798745487233, null, 3, 1798745487108, 0, 24, 1, 0, false, 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, '\x6261642d6b65796c657373', '\x0000000269640000000b6261642d6b65796c657373', 'bad', 'MakeDumps$Bad: bad
'),
(5, -5818756643393733710, 1798745487162006, 1798745487162006, -6599838308823040011, 1798745487243, null, 6, 1798745487195, 0, 26, 1, 0, false, 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, '\x6261642d7265747279696e67', '\x0000000269640000000c6261642d7265747279696e67', 'bad', 'MakeDumps$Bad: bad
'),
(6, 6577613535712941408, 1798745487163000, 1798745487163000, 4125551690985890035, 1798745487290, -5808546977549255721, 0, 1798745487270, 0, 33, 1, 0, false, 'version-1-postgresql', 'version-1-postgresql-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', '\x68', '\x6261642d68656c642d717565756564', '\x0000000269640000000f6261642d68656c642d717565756564', 'bad', 'MakeDumps$Bad: bad
'),
(7, 6577613535712941408, 1798745487163002, 1798745487163002, 4125551690985890035, 1798745487323, -5808548077060883932, 2, 1798745487312, 0, 19, 1, 0, false, 'version-1-postgresql', 'version-1-postgresql-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', '\x69', '\x6261642d68656c64', '\x000000026964000000086261642d68656c64', 'bad', 'MakeDumps$Bad: bad
'),
(3, -5818756643393733710, 1798745487162004, 1798745487162004, -6599838308823040011, 1798745487514, -5808554674130653198, 4, 1798745487146, 0, 24, 1, 1, false, 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', '\x63', '\x6261642d656469746564', '\x0000000269640000000b6261642d746f2d65646974', 'bad', 'MakeDumps$Bad: bad
');
alter table messaging_dead_letter alter column id restart with 8;
insert into messaging_replay (dead_letter_id, partition_id, seq, winner_seq, action_id, size, state) values
(5, -5818756643393733710, 1798745487162006, 1798745487162006, 3, 26, 'TAKEN'),
(6, 6577613535712941408, 1798745487163000, 1798745487163000, 6, 33, 'QUEUED'),
(1, -5818756643393733710, 1798745487162001, 1798745487162001, 6, 29, 'QUEUED'),
(2, -5818756643393733710, 1798745487162003, 1798745487162003, 6, 24, 'QUEUED');
insert into messaging_history (id, dead_letter_id, partition_id, at, action, action_id, attempts, exception_type, root_cause_type, frame, exception_message, previous_value) values
(1, 3, -5818756643393733710, 1798745487500, 'EDITED', 1, null, null, null, null, null, '\x6261642d746f2d65646974'),
(2, 3, -5818756643393733710, 1798745487236, 'FAILED', 1, 1, 'MakeDumps$Bad', 'MakeDumps$Bad', '', 'bad', null),
(3, 4, -5818756643393733710, 1798745487623, 'DISCARDED', 2, null, null, null, null, null, null);
alter table messaging_history alter column id restart with 4;
insert into messaging_outbox (id, dead_letter_id, due_at, failed_at, key_hash, record_offset, record_timestamp, partition_no, size, attempts, append_time, group_id, topic, handler, exception_type, root_cause_type, frame, record_key, record_value, headers, exception_message, stack_trace) values
(1, 1, 1798745517332, 1798745487222, -5808553574619024987, 1, 1798745487088, 0, 29, 1, false, 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', '\x62', '\x6261642d6f76657274616b656e', '\x0000000269640000000d6261642d6f76657274616b656e', 'bad', 'MakeDumps$Bad: bad
'),
(2, 2, 1798745517332, 1798745487233, null, 3, 1798745487108, 0, 24, 1, false, 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, '\x6261642d6b65796c657373', '\x0000000269640000000b6261642d6b65796c657373', 'bad', 'MakeDumps$Bad: bad
'),
(3, 3, 1798745517332, 1798745487236, -5808554674130653198, 4, 1798745487146, 0, 25, 1, false, 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', '\x63', '\x6261642d746f2d65646974', '\x0000000269640000000b6261642d746f2d65646974', 'bad', 'MakeDumps$Bad: bad
'),
(4, 4, 1798745517332, 1798745487237, -5808560171688794253, 5, 1798745487161, 0, 29, 1, false, 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', '\x64', '\x6261642d646973636172646564', '\x0000000269640000000d6261642d646973636172646564', 'bad', 'MakeDumps$Bad: bad
'),
(5, 5, 1798745517332, 1798745487243, null, 6, 1798745487195, 0, 26, 1, false, 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, '\x6261642d7265747279696e67', '\x0000000269640000000c6261642d7265747279696e67', 'bad', 'MakeDumps$Bad: bad
'),
(6, 6, 1798745517568, 1798745487290, -5808546977549255721, 0, 1798745487270, 0, 33, 1, false, 'version-1-postgresql', 'version-1-postgresql-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', '\x68', '\x6261642d68656c642d717565756564', '\x0000000269640000000f6261642d68656c642d717565756564', 'bad', 'MakeDumps$Bad: bad
'),
(7, 7, 1798745517568, 1798745487323, -5808548077060883932, 2, 1798745487312, 0, 19, 1, false, 'version-1-postgresql', 'version-1-postgresql-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', '\x69', '\x6261642d68656c64', '\x000000026964000000086261642d68656c64', 'bad', 'MakeDumps$Bad: bad
'),
(8, 3, 1798745517591, 1798745487514, -5808554674130653198, 4, 1798745487146, 0, 24, 1, false, 'version-1-postgresql', 'version-1-postgresql-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', '\x63', '\x6261642d656469746564', '\x0000000269640000000b6261642d746f2d65646974', 'bad', 'MakeDumps$Bad: bad
');
alter table messaging_outbox alter column id restart with 9;
insert into messaging_audit (id, at, actor, action, group_id, target, affected, failed_again, cancelled) values
(1, 1798745487500, 'ann', 'EDIT', 'version-1-postgresql', 'ids=[3]', 1, 1, 0),
(2, 1798745487619, 'ann', 'DISCARD', 'version-1-postgresql', 'ids=[4]', 1, 0, 0),
(3, 1798745487636, 'ann', 'REPLAY', 'version-1-postgresql', 'ids=[5]', 1, 0, 0),
(4, 1798745487744, 'ann', 'PAUSE', 'version-1-postgresql', 'handler=plain', 0, 0, 0),
(5, 1798745487747, 'ann', 'PAUSE', 'version-1-postgresql', 'handler=held', 0, 0, 0),
(6, 1798745489770, 'bob', 'REPLAY', 'version-1-postgresql', 'ids=[1, 2, 6]', 3, 0, 0);
alter table messaging_audit alter column id restart with 7;
insert into messaging_handler (handler_id, group_id, handler, topics, topic_pattern, seen_at, application, paused, paused_by, paused_at, resumes, releases, revision) values
(-4986544412722014425, 'version-1-postgresql', 'plain', 'version-1-postgresql-plain', null, 1798745487059, 'shop', true, 'ann', 1798745487743, 0, 0, 5),
(-4535993455438634118, 'version-1-postgresql', 'held', 'version-1-postgresql-held', null, 1798745487051, 'shop', true, 'ann', 1798745487746, 0, 0, 5);
insert into messaging_message_id (id, expires_at) values
('\x3775e0970201a2d14e437f36d046c76f', 4952345487214),
('\x001430134a91beffe262e8b62faab6d6', 4952345487227);
