/* Cuts long messages into pieces, and hands each whole one to the part that it is for. */
#include "cluster/message.h"
#include "cluster/migration/migration.h"
#include "cluster/transfer.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = PACKET_BYTES - sizeof(struct header) };

void message_send(struct cluster *cluster, int peer, const struct header *message)
{
    cluster->stall.sent += message_matters(message->kind);
    if (message->size <= PACKET_BYTES) {
        memcpy(post_write(&cluster->post, peer, message->size), message, message->size);
        return;
    }
    for (size_t offset = 0; offset < message->size; offset += PIECE_BYTES) {
        size_t bytes = message->size - offset < PIECE_BYTES ? message->size - offset : PIECE_BYTES;
        struct header *piece = post_write(&cluster->post, peer, sizeof *piece + bytes);
        *piece = (struct header){.kind = MESSAGE_PIECE, .size = (uint32_t)(sizeof *piece + bytes)};
        memcpy(piece + 1, (const char *)message + offset, bytes);
    }
}

static void collect(struct cluster *cluster, int rank, const struct header *piece)
{
    struct peer *peer = &cluster->peers[rank];
    if (!peer->partial)
        peer->partial = post_resize(&cluster->post, NULL, piece[1].size);
    memcpy((char *)peer->partial + peer->partial_size, piece + 1, piece->size - sizeof *piece);
    peer->partial_size += piece->size - sizeof *piece;
    if (peer->partial_size < peer->partial->size)
        return;
    cluster->stall.received += message_matters(peer->partial->kind);
    migration_deliver(cluster->migration, rank, peer->partial);
    free(peer->partial);
    peer->partial = NULL;
    peer->partial_size = 0;
}

size_t message_deliver(void *context, int peer, const void *bytes)
{
    struct cluster *cluster = context;
    const struct header *message = bytes;
    cluster->stall.received += message_matters(message->kind);
    if (message->kind < MESSAGE_PIECE)
        transfer_deliver(cluster, peer, message);
    else if (message->kind == MESSAGE_PIECE)
        collect(cluster, peer, message);
    else
        migration_deliver(cluster->migration, peer, message);
    return message->size;
}
