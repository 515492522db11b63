/** Takes orders over HTTP and sends them to Kafka. */
@NullMarked
package com.example.orders.web;

import org.jspecify.annotations.NullMarked;
