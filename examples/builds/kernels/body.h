#pragma once

#define GRAVITY 10.0f

struct Body {
    float3 position;
    float3 velocity;

    void fall(float dt) {
        velocity.y -= GRAVITY * dt;
        position += velocity * dt;
    }
};
