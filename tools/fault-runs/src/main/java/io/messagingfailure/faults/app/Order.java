package io.messagingfailure.faults.app;

record Order(int id, Kind kind, int key, String padding) {}
