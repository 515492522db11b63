/** An application that imports orders from Kafka. */
@NullMarked
package com.example.orders;

import org.jspecify.annotations.NullMarked;
