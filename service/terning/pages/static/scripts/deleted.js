/** The page of a deleted room. */

import { page } from "./lib/page.js";
import { forgetRoom } from "./room/keyring.js";

forgetRoom(page.room ?? "");
