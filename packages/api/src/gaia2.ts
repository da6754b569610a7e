export {} from "@are-sim/gaia2";
