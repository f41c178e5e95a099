# Turns released.txt into a C program that compiles, links and succeeds only if all of it still holds.
function require(condition) {
    printf "    _Static_assert(%s, \"%s\");\n", condition, condition
}

BEGIN {
    print "#include <covey/balancer.h>\n#include <covey/covey.h>\n#include <covey/policy.h>"
    print "#include <stdio.h>\nstatic void (*volatile function)(void);\nint main(void)\n{"
    print "    covey_runtime *runtime = NULL;\n    const char *value = NULL;"
    print "    if (MPI_Init(NULL, NULL) || covey_open(MPI_COMM_WORLD, NULL, &runtime))"
    print "        return 1;"
}

/^[a-z]/ {
    part = $1
    type = $2
    if (type)
        require("sizeof(" type ") " (part == "fixed" ? "==" : ">=") " " $3)
}

/^ / {
    for (i = 1; i <= NF; i++) {
        split($i, pair, /[@=]/)
        if (type)
            require("offsetof(" type ", " pair[1] ") == " pair[2])
        else if (part == "constants")
            require(pair[1] " == " pair[2])
        else if (part == "functions")
            printf "    function = (void (*)(void))%s;\n", $i
        else
            printf "    if (covey_setting(runtime, \"%s\", &value))\n        return puts(covey_error()), 1;\n", $i
    }
}

END {
    print "    return covey_close(runtime) || MPI_Finalize();\n}"
}
