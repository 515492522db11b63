package io.messagingfailure.faults.app;

record Order(int id, Kind kind, String padding) {}
