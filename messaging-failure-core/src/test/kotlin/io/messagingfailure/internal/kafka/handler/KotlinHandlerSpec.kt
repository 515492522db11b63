package io.messagingfailure.internal.kafka.handler

import org.apache.kafka.clients.consumer.ConsumerRecord
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.ValueSource

class KotlinHandlerSpec {

    open class Order(val id: Long, val customer: String)

    class Handlers {
        var got: Any? = null

        fun list(orders: List<Order>) {
            got = orders.single().customer
        }

        fun projected(orders: MutableList<out Order>) {
            got = orders.single().customer
        }

        fun array(orders: Array<out Order>) {
            got = orders.single().customer
        }

        fun records(records: List<ConsumerRecord<String?, out Order?>>) {
            got = records.single().value()?.customer
        }

        fun anything(items: List<Any>) {
            got = (items.single() as Map<*, *>)["customer"]
        }

        private fun one(order: Order) {
            got = order.customer
        }

        suspend fun suspending(orders: List<Order>) {
            got = orders
        }
    }

    private val bean = Handlers()

    private fun handlerMethod(name: String) = Fixture.handlerMethod(bean, Fixture.method(Handlers::class.java, name))

    @ParameterizedTest
    @ValueSource(strings = ["list", "projected", "array", "records", "anything", "one"])
    fun `a function gets what it declares`(name: String) {
        Fixture.deliver(handlerMethod(name), Fixture.JSON)

        assertThat(bean.got).isEqualTo("ann")
    }

    @Test
    fun `a suspend function is refused`() {
        assertThatThrownBy { handlerMethod("suspending") }
            .isInstanceOf(InvalidHandlerException::class.java)
            .hasMessageContaining("is a suspend function")
    }
}
