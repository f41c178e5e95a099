/* The inbox, with several threads posting while one takes. */
#include "base/chain.h"
#include "base/check.h"

#include <pthread.h>

enum { THREADS = 4, ITEMS = 50000 };

static struct inbox inbox;
static struct chain items[THREADS * ITEMS];
static atomic_int finished;

static void *post_all(void *own)
{
    for (int i = 0; i < ITEMS; i++)
        inbox_post(&inbox, (struct chain *)own + i);
    finished++;
    return NULL;
}

TEST(each_item_arrives_once_in_the_order_of_its_thread)
{
    pthread_t threads[THREADS];
    ptrdiff_t taken[THREADS] = {0};
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, post_all, &items[i * ITEMS]), 0);
    while (finished < THREADS || !inbox_is_empty(&inbox)) {
        struct fifo batch = inbox_take(&inbox);
        while (batch.first) {
            ptrdiff_t index = fifo_pop(&batch) - items;
            assert_int_equal(index % ITEMS, taken[index / ITEMS]++);
        }
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(taken[i], ITEMS);
    }
}

TEST(what_was_taken_can_be_added_to)
{
    inbox_post(&inbox, &items[0]);
    inbox_post(&inbox, &items[1]);
    struct fifo batch = inbox_take(&inbox);
    fifo_push(&batch, &items[2]);
    for (int i = 0; i < 3; i++)
        assert_ptr_equal(fifo_pop(&batch), &items[i]);
    assert_null(fifo_pop(&batch));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_arrives_once_in_the_order_of_its_thread),
        cmocka_unit_test(what_was_taken_can_be_added_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
