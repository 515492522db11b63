insert into messaging_position (partition_id, group_id, topic, partition_no, token, topic_id, owner, version, next_offset, next_seq, guard_mark, guard_streak, suspended_millis, crashes) values
(-2938283682240311897, 'version-1-h2', 'version-1-h2-held', 0, '59d07700-d6aa-4524-9041-2319e35da52e', 'bCZdXTSfROqLa2HDnzgVGA', null, 4, 6, 1798745482706006, 0, 0, 0, 0),
(2951443454934373053, 'version-1-h2', 'version-1-h2-plain', 0, '5f30bc67-f785-4e22-a2ea-494083764d9e', 'I0oam3WSRme0n29pDSKz8Q', null, 6, 10, 1798745482708010, 0, 1, 0, 0);
insert into messaging_inbox (partition_id, seq, winner_seq, dead_letter_id, received_at, due_at, key_hash, record_offset, record_timestamp, partition_no, size, failures, retries, transient_retries, strikes, failed, alone, counted, append_time, state, group_id, topic, handler, record_key, record_value, headers, failed_at, exception_type, root_cause_type, frame, exception_message, stack_trace) values
(-2938283682240311897, 1798745482706001, 1798745482706001, 0, 1798745482871, 1798745482871, -5808546977549255721, 1, 1798745482754, 0, 35, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-h2', 'version-1-h2-held', 'held', x'68', x'6f6b2d626568696e642d717565756564', x'000000026964000000106f6b2d626568696e642d717565756564', null, null, null, null, null, null),
(-2938283682240311897, 1798745482706003, 1798745482706003, 0, 1798745482871, 1798745482871, -5808548077060883932, 3, 1798745482784, 0, 31, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-h2', 'version-1-h2-held', 'held', x'69', x'6f6b2d626568696e642d68656c64', x'0000000269640000000e6f6b2d626568696e642d68656c64', null, null, null, null, null, null),
(-2938283682240311897, 1798745482706004, 1798745482706004, 0, 1798745482871, 1798745482899, -5808544778525999299, 4, 1798745482810, 0, 39, 1, 1, 0, 0, true, true, false, false, 'FAILED', 'version-1-h2', 'version-1-h2-held', 'held', x'6a', x'6261642d68656c642d756e7772697474656e', x'000000026964000000126261642d68656c642d756e7772697474656e', 1798745482899, 'MakeDumps$Bad', 'MakeDumps$Bad', '', 'bad', 'MakeDumps$Bad: bad
'),
(-2938283682240311897, 1798745482706005, 1798745482706005, 0, 1798745482906, 1798745482906, -5808544778525999299, 5, 1798745482845, 0, 41, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-h2', 'version-1-h2-held', 'held', x'6a', x'6f6b2d626568696e642d756e7772697474656e', x'000000026964000000136f6b2d626568696e642d756e7772697474656e', null, null, null, null, null, null),
(2951443454934373053, 1798745482708007, 1798745482708007, 0, 1798745482793, 1798749082913, -5808561271200422464, 7, 1798745482671, 0, 15, 1, 1, 0, 0, true, true, true, false, 'WAITING', 'version-1-h2', 'version-1-h2-plain', 'plain', x'65', x'736c6f772d31', x'00000002696400000006736c6f772d31', 1798745482905, 'MakeDumps$Slow', 'MakeDumps$Slow', '', 'slow', ''),
(2951443454934373053, 1798745482708008, 1798745482708008, 0, 1798745482793, 1798745482793, -5808561271200422464, 8, 1798745482691, 0, 33, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-h2', 'version-1-h2-plain', 'plain', x'65', x'6f6b2d626568696e642d7265747279', x'0000000269640000000f6f6b2d626568696e642d7265747279', null, null, null, null, null, null),
(2951443454934373053, 1798745482708009, 1798745482708009, 0, 1798745482793, 1798745482913, -5808557972665537831, 9, 1798745482713, 0, 29, 1, 1, 0, 0, true, true, false, false, 'FAILED', 'version-1-h2', 'version-1-h2-plain', 'plain', x'66', x'6261642d756e7772697474656e', x'0000000269640000000d6261642d756e7772697474656e', 1798745482913, 'MakeDumps$Bad', 'MakeDumps$Bad', '', 'bad', 'MakeDumps$Bad: bad
'),
(-2938283682240311897, 1798745482706000, 1798745482706000, 0, 1798745482790, 1798745482855, -5808546977549255721, 0, 1798745482732, 0, 1, 1, 1, 0, 0, true, true, false, false, 'HELD', 'version-1-h2', 'version-1-h2-held', 'held', x'68', null, x'', null, null, null, null, null, null),
(-2938283682240311897, 1798745482706002, 1798745482706002, 0, 1798745482871, 1798745482899, -5808548077060883932, 2, 1798745482767, 0, 1, 1, 1, 0, 0, true, true, false, false, 'HELD', 'version-1-h2', 'version-1-h2-held', 'held', x'69', null, x'', null, null, null, null, null, null),
(2951443454934373053, 1798745482708006, 1798745482708006, 7, 1798745483203, 1798749083206, null, 6, 1798745482656, 0, 26, 1, 1, 0, 0, true, true, false, false, 'WAITING', 'version-1-h2', 'version-1-h2-plain', 'plain', null, x'6261642d7265747279696e67', x'0000000269640000000c6261642d7265747279696e67', 1798745483206, 'MakeDumps$Slow', 'MakeDumps$Slow', '', 'slow', '');
insert into messaging_dead_letter (id, partition_id, seq, winner_seq, kind_id, failed_at, key_hash, record_offset, record_timestamp, partition_no, size, attempts, replays, append_time, group_id, topic, handler, exception_type, root_cause_type, frame, record_key, record_value, headers, exception_message, stack_trace) values
(1, -2938283682240311897, 1798745482706000, 1798745482706000, -5302426664242671000, 1798745482853, -5808546977549255721, 0, 1798745482732, 0, 33, 1, 0, false, 'version-1-h2', 'version-1-h2-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'68', x'6261642d68656c642d717565756564', x'0000000269640000000f6261642d68656c642d717565756564', 'bad', 'MakeDumps$Bad: bad
'),
(2, 2951443454934373053, 1798745482708001, 1798745482708001, -7314630632266265433, 1798745482876, -5808553574619024987, 1, 1798745482575, 0, 29, 1, 0, false, 'version-1-h2', 'version-1-h2-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'62', x'6261642d6f76657274616b656e', x'0000000269640000000d6261642d6f76657274616b656e', 'bad', 'MakeDumps$Bad: bad
'),
(3, -2938283682240311897, 1798745482706002, 1798745482706002, -5302426664242671000, 1798745482892, -5808548077060883932, 2, 1798745482767, 0, 19, 1, 0, false, 'version-1-h2', 'version-1-h2-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'69', x'6261642d68656c64', x'000000026964000000086261642d68656c64', 'bad', 'MakeDumps$Bad: bad
'),
(4, 2951443454934373053, 1798745482708003, 1798745482708003, -7314630632266265433, 1798745482885, null, 3, 1798745482607, 0, 24, 1, 0, false, 'version-1-h2', 'version-1-h2-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, x'6261642d6b65796c657373', x'0000000269640000000b6261642d6b65796c657373', 'bad', 'MakeDumps$Bad: bad
'),
(5, 2951443454934373053, 1798745482708004, 1798745482708004, -7314630632266265433, 1798745483066, -5808554674130653198, 4, 1798745482623, 0, 24, 1, 1, false, 'version-1-h2', 'version-1-h2-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'63', x'6261642d656469746564', x'0000000269640000000b6261642d746f2d65646974', 'bad', 'MakeDumps$Bad: bad
'),
(7, 2951443454934373053, 1798745482708006, 1798745482708006, -7314630632266265433, 1798745482896, null, 6, 1798745482656, 0, 26, 1, 0, false, 'version-1-h2', 'version-1-h2-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, x'6261642d7265747279696e67', x'0000000269640000000c6261642d7265747279696e67', 'bad', 'MakeDumps$Bad: bad
');
alter table messaging_dead_letter alter column id restart with 8;
insert into messaging_replay (dead_letter_id, partition_id, seq, winner_seq, action_id, size, state) values
(1, -2938283682240311897, 1798745482706000, 1798745482706000, 6, 33, 'QUEUED'),
(2, 2951443454934373053, 1798745482708001, 1798745482708001, 6, 29, 'QUEUED'),
(4, 2951443454934373053, 1798745482708003, 1798745482708003, 6, 24, 'QUEUED'),
(7, 2951443454934373053, 1798745482708006, 1798745482708006, 3, 26, 'TAKEN');
insert into messaging_history (id, dead_letter_id, partition_id, at, action, action_id, attempts, exception_type, root_cause_type, frame, exception_message, previous_value) values
(1, 5, 2951443454934373053, 1798745483045, 'EDITED', 1, null, null, null, null, null, x'6261642d746f2d65646974'),
(2, 5, 2951443454934373053, 1798745482893, 'FAILED', 1, 1, 'MakeDumps$Bad', 'MakeDumps$Bad', '', 'bad', null),
(3, 6, 2951443454934373053, 1798745483188, 'DISCARDED', 2, null, null, null, null, null, null);
alter table messaging_history alter column id restart with 4;
insert into messaging_outbox (id, dead_letter_id, due_at, failed_at, key_hash, record_offset, record_timestamp, partition_no, size, attempts, append_time, group_id, topic, handler, exception_type, root_cause_type, frame, record_key, record_value, headers, exception_message, stack_trace) values
(1, 1, 1798745513039, 1798745482853, -5808546977549255721, 0, 1798745482732, 0, 33, 1, false, 'version-1-h2', 'version-1-h2-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'68', x'6261642d68656c642d717565756564', x'0000000269640000000f6261642d68656c642d717565756564', 'bad', 'MakeDumps$Bad: bad
'),
(2, 2, 1798745513104, 1798745482876, -5808553574619024987, 1, 1798745482575, 0, 29, 1, false, 'version-1-h2', 'version-1-h2-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'62', x'6261642d6f76657274616b656e', x'0000000269640000000d6261642d6f76657274616b656e', 'bad', 'MakeDumps$Bad: bad
'),
(3, 3, 1798745513039, 1798745482892, -5808548077060883932, 2, 1798745482767, 0, 19, 1, false, 'version-1-h2', 'version-1-h2-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'69', x'6261642d68656c64', x'000000026964000000086261642d68656c64', 'bad', 'MakeDumps$Bad: bad
'),
(4, 4, 1798745513104, 1798745482885, null, 3, 1798745482607, 0, 24, 1, false, 'version-1-h2', 'version-1-h2-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, x'6261642d6b65796c657373', x'0000000269640000000b6261642d6b65796c657373', 'bad', 'MakeDumps$Bad: bad
'),
(5, 5, 1798745513104, 1798745482893, -5808554674130653198, 4, 1798745482623, 0, 25, 1, false, 'version-1-h2', 'version-1-h2-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'63', x'6261642d746f2d65646974', x'0000000269640000000b6261642d746f2d65646974', 'bad', 'MakeDumps$Bad: bad
'),
(6, 6, 1798745513104, 1798745482895, -5808560171688794253, 5, 1798745482638, 0, 29, 1, false, 'version-1-h2', 'version-1-h2-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'64', x'6261642d646973636172646564', x'0000000269640000000d6261642d646973636172646564', 'bad', 'MakeDumps$Bad: bad
'),
(7, 7, 1798745513104, 1798745482896, null, 6, 1798745482656, 0, 26, 1, false, 'version-1-h2', 'version-1-h2-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, x'6261642d7265747279696e67', x'0000000269640000000c6261642d7265747279696e67', 'bad', 'MakeDumps$Bad: bad
'),
(8, 5, 1798745513128, 1798745483066, -5808554674130653198, 4, 1798745482623, 0, 24, 1, false, 'version-1-h2', 'version-1-h2-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'63', x'6261642d656469746564', x'0000000269640000000b6261642d746f2d65646974', 'bad', 'MakeDumps$Bad: bad
');
alter table messaging_outbox alter column id restart with 9;
insert into messaging_audit (id, at, actor, action, group_id, target, affected, failed_again, cancelled) values
(1, 1798745483045, 'ann', 'EDIT', 'version-1-h2', 'ids=[5]', 1, 1, 0),
(2, 1798745483179, 'ann', 'DISCARD', 'version-1-h2', 'ids=[6]', 1, 0, 0),
(3, 1798745483195, 'ann', 'REPLAY', 'version-1-h2', 'ids=[7]', 1, 0, 0),
(4, 1798745483315, 'ann', 'PAUSE', 'version-1-h2', 'handler=plain', 0, 0, 0),
(5, 1798745483318, 'ann', 'PAUSE', 'version-1-h2', 'handler=held', 0, 0, 0),
(6, 1798745485324, 'bob', 'REPLAY', 'version-1-h2', 'ids=[1, 2, 4]', 3, 0, 0);
alter table messaging_audit alter column id restart with 7;
insert into messaging_handler (handler_id, group_id, handler, topics, topic_pattern, seen_at, application, paused, paused_by, paused_at, resumes, releases, revision) values
(-7051663193814802076, 'version-1-h2', 'held', 'version-1-h2-held', null, 1798745482372, 'shop', true, 'ann', 1798745483317, 0, 0, 5),
(-736090554372280533, 'version-1-h2', 'plain', 'version-1-h2-plain', null, 1798745482400, 'shop', true, 'ann', 1798745483313, 0, 0, 5);
insert into messaging_message_id (id, expires_at) values
(x'7c57c11778d9925b7085c297a290f0ca', 4952345482859),
(x'91c9861273d3e510580e3df1d028fdfd', 4952345482882);
