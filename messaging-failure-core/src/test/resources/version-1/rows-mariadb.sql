insert into messaging_position (partition_id, group_id, topic, partition_no, token, topic_id, owner, version, next_offset, next_seq, guard_mark, guard_streak, suspended_millis, crashes) values
(202349151416203712, 'version-1-mariadb', 'version-1-mariadb-plain', 0, '33d17656-454d-47a9-ba32-e821d2bbae2b', '_I65kS_6QpCzFxM3z_nMUQ', null, 6, 10, 1798745494228010, 0, 1, 0, 0),
(8834674609031721075, 'version-1-mariadb', 'version-1-mariadb-held', 0, '19a5b26c-badf-42d4-aae5-153b131f5aec', 'rknEpP9hSJGIGpZFhR3teA', null, 8, 6, 1798745491190006, 0, 0, 0, 0);
insert into messaging_inbox (partition_id, seq, winner_seq, dead_letter_id, received_at, due_at, key_hash, record_offset, record_timestamp, partition_no, size, failures, retries, transient_retries, strikes, failed, alone, counted, append_time, state, group_id, topic, handler, record_key, record_value, headers, failed_at, exception_type, root_cause_type, frame, exception_message, stack_trace) values
(202349151416203712, 1798745494228006, 1798745494228006, 7, 1798745494565, 1798749094568, null, 6, 1798745491168, 0, 26, 1, 1, 0, 0, true, true, false, false, 'WAITING', 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', null, x'6261642d7265747279696e67', x'0000000269640000000c6261642d7265747279696e67', 1798745494568, 'MakeDumps$Slow', 'MakeDumps$Slow', '', 'slow', ''),
(202349151416203712, 1798745494228007, 1798745494228007, 0, 1798745494264, 1798749094298, -5808561271200422464, 7, 1798745491180, 0, 15, 1, 1, 0, 0, true, true, true, false, 'WAITING', 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', x'65', x'736c6f772d31', x'00000002696400000006736c6f772d31', 1798745494296, 'MakeDumps$Slow', 'MakeDumps$Slow', '', 'slow', ''),
(202349151416203712, 1798745494228008, 1798745494228008, 0, 1798745494264, 1798745494264, -5808561271200422464, 8, 1798745491193, 0, 33, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', x'65', x'6f6b2d626568696e642d7265747279', x'0000000269640000000f6f6b2d626568696e642d7265747279', null, null, null, null, null, null),
(202349151416203712, 1798745494228009, 1798745494228009, 0, 1798745494264, 1798745494298, -5808557972665537831, 9, 1798745491203, 0, 29, 1, 1, 0, 0, true, true, false, false, 'FAILED', 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', x'66', x'6261642d756e7772697474656e', x'0000000269640000000d6261642d756e7772697474656e', 1798745494297, 'MakeDumps$Bad', 'MakeDumps$Bad', '', 'bad', 'MakeDumps$Bad: bad
'),
(8834674609031721075, 1798745491190000, 1798745491190000, 0, 1798745491225, 1798745491230, -5808546977549255721, 0, 1798745491212, 0, 1, 1, 1, 0, 0, true, true, false, false, 'HELD', 'version-1-mariadb', 'version-1-mariadb-held', 'held', x'68', null, x'', null, null, null, null, null, null),
(8834674609031721075, 1798745491190001, 1798745491190001, 0, 1798745491237, 1798745491237, -5808546977549255721, 1, 1798745491223, 0, 35, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-mariadb', 'version-1-mariadb-held', 'held', x'68', x'6f6b2d626568696e642d717565756564', x'000000026964000000106f6b2d626568696e642d717565756564', null, null, null, null, null, null),
(8834674609031721075, 1798745491190002, 1798745491190002, 0, 1798745491244, 1798745491247, -5808548077060883932, 2, 1798745491235, 0, 1, 1, 1, 0, 0, true, true, false, false, 'HELD', 'version-1-mariadb', 'version-1-mariadb-held', 'held', x'69', null, x'', null, null, null, null, null, null),
(8834674609031721075, 1798745491190003, 1798745491190003, 0, 1798745491270, 1798745491270, -5808548077060883932, 3, 1798745491250, 0, 31, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-mariadb', 'version-1-mariadb-held', 'held', x'69', x'6f6b2d626568696e642d68656c64', x'0000000269640000000e6f6b2d626568696e642d68656c64', null, null, null, null, null, null),
(8834674609031721075, 1798745491190004, 1798745491190004, 0, 1798745491274, 1798745491276, -5808544778525999299, 4, 1798745491267, 0, 39, 1, 1, 0, 0, true, true, false, false, 'FAILED', 'version-1-mariadb', 'version-1-mariadb-held', 'held', x'6a', x'6261642d68656c642d756e7772697474656e', x'000000026964000000126261642d68656c642d756e7772697474656e', 1798745491276, 'MakeDumps$Bad', 'MakeDumps$Bad', '', 'bad', 'MakeDumps$Bad: bad
'),
(8834674609031721075, 1798745491190005, 1798745491190005, 0, 1798745491286, 1798745491286, -5808544778525999299, 5, 1798745491278, 0, 41, 0, 0, 0, 0, false, false, false, false, 'WAITING', 'version-1-mariadb', 'version-1-mariadb-held', 'held', x'6a', x'6f6b2d626568696e642d756e7772697474656e', x'000000026964000000136f6b2d626568696e642d756e7772697474656e', null, null, null, null, null, null);
insert into messaging_dead_letter (id, partition_id, seq, winner_seq, kind_id, failed_at, key_hash, record_offset, record_timestamp, partition_no, size, attempts, replays, append_time, group_id, topic, handler, exception_type, root_cause_type, frame, record_key, record_value, headers, exception_message, stack_trace) values
(1, 8834674609031721075, 1798745491190000, 1798745491190000, -293487295128231119, 1798745491230, -5808546977549255721, 0, 1798745491212, 0, 33, 1, 0, false, 'version-1-mariadb', 'version-1-mariadb-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'68', x'6261642d68656c642d717565756564', x'0000000269640000000f6261642d68656c642d717565756564', 'bad', 'MakeDumps$Bad: bad
'),
(2, 8834674609031721075, 1798745491190002, 1798745491190002, -293487295128231119, 1798745491246, -5808548077060883932, 2, 1798745491235, 0, 19, 1, 0, false, 'version-1-mariadb', 'version-1-mariadb-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'69', x'6261642d68656c64', x'000000026964000000086261642d68656c64', 'bad', 'MakeDumps$Bad: bad
'),
(3, 202349151416203712, 1798745494228001, 1798745494228001, 7810760524807583492, 1798745494275, -5808553574619024987, 1, 1798745491115, 0, 29, 1, 0, false, 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'62', x'6261642d6f76657274616b656e', x'0000000269640000000d6261642d6f76657274616b656e', 'bad', 'MakeDumps$Bad: bad
'),
(4, 202349151416203712, 1798745494228003, 1798745494228003, 7810760524807583492, 1798745494287, null, 3, 1798745491139, 0, 24, 1, 0, false, 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, x'6261642d6b65796c657373', x'0000000269640000000b6261642d6b65796c657373', 'bad', 'MakeDumps$Bad: bad
'),
(5, 202349151416203712, 1798745494228004, 1798745494228004, 7810760524807583492, 1798745494438, -5808554674130653198, 4, 1798745491147, 0, 24, 1, 1, false, 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'63', x'6261642d656469746564', x'0000000269640000000b6261642d746f2d65646974', 'bad', 'MakeDumps$Bad: bad
'),
(7, 202349151416203712, 1798745494228006, 1798745494228006, 7810760524807583492, 1798745494295, null, 6, 1798745491168, 0, 26, 1, 0, false, 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, x'6261642d7265747279696e67', x'0000000269640000000c6261642d7265747279696e67', 'bad', 'MakeDumps$Bad: bad
');
insert into messaging_replay (dead_letter_id, partition_id, seq, winner_seq, action_id, size, state) values
(1, 8834674609031721075, 1798745491190000, 1798745491190000, 6, 33, 'QUEUED'),
(3, 202349151416203712, 1798745494228001, 1798745494228001, 6, 29, 'QUEUED'),
(4, 202349151416203712, 1798745494228003, 1798745494228003, 6, 24, 'QUEUED'),
(7, 202349151416203712, 1798745494228006, 1798745494228006, 3, 26, 'TAKEN');
insert into messaging_history (id, dead_letter_id, partition_id, at, action, action_id, attempts, exception_type, root_cause_type, frame, exception_message, previous_value) values
(1, 5, 202349151416203712, 1798745494428, 'EDITED', 1, null, null, null, null, null, x'6261642d746f2d65646974'),
(2, 5, 202349151416203712, 1798745494292, 'FAILED', 1, 1, 'MakeDumps$Bad', 'MakeDumps$Bad', '', 'bad', null),
(3, 6, 202349151416203712, 1798745494547, 'DISCARDED', 2, null, null, null, null, null, null);
insert into messaging_outbox (id, dead_letter_id, due_at, failed_at, key_hash, record_offset, record_timestamp, partition_no, size, attempts, append_time, group_id, topic, handler, exception_type, root_cause_type, frame, record_key, record_value, headers, exception_message, stack_trace) values
(1, 1, 1798745521325, 1798745491230, -5808546977549255721, 0, 1798745491212, 0, 33, 1, false, 'version-1-mariadb', 'version-1-mariadb-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'68', x'6261642d68656c642d717565756564', x'0000000269640000000f6261642d68656c642d717565756564', 'bad', 'MakeDumps$Bad: bad
'),
(2, 2, 1798745521325, 1798745491246, -5808548077060883932, 2, 1798745491235, 0, 19, 1, false, 'version-1-mariadb', 'version-1-mariadb-held', 'held', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'69', x'6261642d68656c64', x'000000026964000000086261642d68656c64', 'bad', 'MakeDumps$Bad: bad
'),
(4, 3, 1798745524378, 1798745494275, -5808553574619024987, 1, 1798745491115, 0, 29, 1, false, 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'62', x'6261642d6f76657274616b656e', x'0000000269640000000d6261642d6f76657274616b656e', 'bad', 'MakeDumps$Bad: bad
'),
(5, 4, 1798745524378, 1798745494287, null, 3, 1798745491139, 0, 24, 1, false, 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, x'6261642d6b65796c657373', x'0000000269640000000b6261642d6b65796c657373', 'bad', 'MakeDumps$Bad: bad
'),
(6, 5, 1798745524378, 1798745494292, -5808554674130653198, 4, 1798745491147, 0, 25, 1, false, 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'63', x'6261642d746f2d65646974', x'0000000269640000000b6261642d746f2d65646974', 'bad', 'MakeDumps$Bad: bad
'),
(7, 6, 1798745524378, 1798745494294, -5808560171688794253, 5, 1798745491157, 0, 29, 1, false, 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'64', x'6261642d646973636172646564', x'0000000269640000000d6261642d646973636172646564', 'bad', 'MakeDumps$Bad: bad
'),
(8, 7, 1798745524378, 1798745494295, null, 6, 1798745491168, 0, 26, 1, false, 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', null, x'6261642d7265747279696e67', x'0000000269640000000c6261642d7265747279696e67', 'bad', 'MakeDumps$Bad: bad
'),
(9, 5, 1798745524608, 1798745494438, -5808554674130653198, 4, 1798745491147, 0, 24, 1, false, 'version-1-mariadb', 'version-1-mariadb-plain', 'plain', 'MakeDumps$Bad', 'MakeDumps$Bad', '', x'63', x'6261642d656469746564', x'0000000269640000000b6261642d746f2d65646974', 'bad', 'MakeDumps$Bad: bad
');
insert into messaging_audit (id, at, actor, action, group_id, target, affected, failed_again, cancelled) values
(1, 1798745494428, 'ann', 'EDIT', 'version-1-mariadb', 'ids=[5]', 1, 1, 0),
(2, 1798745494545, 'ann', 'DISCARD', 'version-1-mariadb', 'ids=[6]', 1, 0, 0),
(3, 1798745494560, 'ann', 'REPLAY', 'version-1-mariadb', 'ids=[7]', 1, 0, 0),
(4, 1798745494674, 'ann', 'PAUSE', 'version-1-mariadb', 'handler=plain', 0, 0, 0),
(5, 1798745494686, 'ann', 'PAUSE', 'version-1-mariadb', 'handler=held', 0, 0, 0),
(6, 1798745496705, 'bob', 'REPLAY', 'version-1-mariadb', 'ids=[1, 3, 4]', 3, 0, 0);
insert into messaging_handler (handler_id, group_id, handler, topics, topic_pattern, seen_at, application, paused, paused_by, paused_at, resumes, releases, revision) values
(1045172195400544834, 'version-1-mariadb', 'plain', 'version-1-mariadb-plain', null, 1798745491105, 'shop', true, 'ann', 1798745494671, 0, 0, 5),
(6139374189381536107, 'version-1-mariadb', 'held', 'version-1-mariadb-held', null, 1798745491091, 'shop', true, 'ann', 1798745494682, 0, 0, 5);
insert into messaging_message_id (id, expires_at) values
(x'8a98f238311fdc6e840544aeb5b0e500', 4952345494272),
(x'6ad389be1c740416eb7646a7118b1b8b', 4952345494285);
