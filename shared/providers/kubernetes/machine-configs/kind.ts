// Rancher's machine configs: the custom resources that describe the machines of an RKE2 or K3s pool.
import { pointerOf } from '../../../model/json.ts';
import { machineConfigGroup } from '../../../model/sensitive-fields/built-in.ts';

export const isMachineConfig = ({ group }: { group: string }): boolean => group === machineConfigGroup;

/**
 * Rancher sets these. It refuses a change of the creator, and gives the creator no rights to a config that arrives with
 * `ownerBindingsCreated`, so a declaration that was copied from a live config must not send them.
 */
export const ranchersAnnotations = ['field.cattle.io/creatorId', 'ownerBindingsCreated'];

/** The fields that no update changes. Rancher deletes a config that has lost its `ownerReferences`. */
export const leftToRancher = [
  '/metadata/ownerReferences',
  ...ranchersAnnotations.map((key) => pointerOf(['metadata', 'annotations', key])),
];
