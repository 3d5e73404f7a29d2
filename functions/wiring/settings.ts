import { type Settings, settingsVariable } from '../../shared/model/connection.ts';
import { setting } from './services.ts';

export const settings: Settings = JSON.parse(setting(settingsVariable));
