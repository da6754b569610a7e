export { verifyWrites } from "@are-sim/gaia2/verifier";
